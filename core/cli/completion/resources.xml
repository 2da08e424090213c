<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/msprof-completion">
    <file alias="bash">msprof-host.bash</file>
    <file alias="zsh">msprof-host.zsh</file>
  </gresource>
</gresources>
