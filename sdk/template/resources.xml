<?xml version="1.0" encoding="UTF-8"?>
<!-- PLUGIN_NAME, in a file's name or text, becomes the new plugin's name. -->
<gresources>
  <gresource prefix="/msprof-template">
    <file>CMakeLists.txt</file>
    <file>PLUGIN_NAME.c</file>
    <file>README.md</file>
    <file>meson.build</file>
    <file>test.sh</file>
  </gresource>
</gresources>
