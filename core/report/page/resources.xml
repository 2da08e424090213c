<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/msprof">
    <file>page.css</file>
  </gresource>
</gresources>
