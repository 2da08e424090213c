<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/msprof">
    <file>page.css</file>
    <file>page.html</file>
    <file>scripts/chart-bars.js</file>
    <file>scripts/chart-heat-map.js</file>
    <file>scripts/chart-icicle.js</file>
    <file>scripts/chart-line.js</file>
    <file>scripts/chart-timeline.js</file>
    <file>scripts/chart-waterfall.js</file>
    <file>scripts/charts.js</file>
    <file>scripts/dom.js</file>
    <file>scripts/drawing.js</file>
    <file>scripts/findings.js</file>
    <file>scripts/format.js</file>
    <file>scripts/main.js</file>
    <file>scripts/overview.js</file>
    <file>scripts/plot.js</file>
    <file>scripts/report.js</file>
    <file>scripts/tables.js</file>
  </gresource>
</gresources>
