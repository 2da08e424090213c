<abi-corpus version='2.1' soname='libmsprof-monitor.so.1'>
  <elf-function-symbols>
    <elf-symbol name='mspmon_error' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mspmon_get_counts' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mspmon_mark' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mspmon_range_end' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mspmon_range_start' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mspmon_read' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mspmon_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mspmon_start' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mspmon_stop' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='error.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <function-decl name='mspmon_error' mangled-name='mspmon_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mspmon_error'>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='markers.c' language='LANG_C11'>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='mspmon_range_start' mangled-name='mspmon_range_start' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mspmon_range_start'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='domain'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='mspmon_mark' mangled-name='mspmon_mark' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mspmon_mark'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='domain'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='mspmon_range_end' mangled-name='mspmon_range_end' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mspmon_range_end'>
      <parameter type-id='9c313c2d' name='id'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='monitor.c' language='LANG_C11'>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='MspmonCounts' size-in-bits='320' is-struct='yes' naming-typedef-id='db6d89ce' visibility='default' id='6b59587b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='mspti_kinds' type-id='36e97174' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='held' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='sent' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='dropped' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='refused_buffers' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='MspmonOptions' size-in-bits='384' is-struct='yes' naming-typedef-id='41c233ac' visibility='default' id='bedcaedf'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='has_rank' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='rank' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='buffer_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='socket_path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='mspti_path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='flush_interval_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='stop_wait_ms' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='MspmonRecord' size-in-bits='896' is-struct='yes' naming-typedef-id='1d686ce7' visibility='default' id='69c5affa'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='kind' type-id='36e97174' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='start_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='end_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='process_id' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='thread_id' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='device_id' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='stream_id' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='element_count' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='domain' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='type' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='group' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='algorithm' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='MspmonCounts' type-id='6b59587b' id='db6d89ce'/>
    <typedef-decl name='MspmonKind' type-id='8f92235e' id='36e97174'/>
    <typedef-decl name='MspmonOptions' type-id='bedcaedf' id='41c233ac'/>
    <typedef-decl name='MspmonRecord' type-id='69c5affa' id='1d686ce7'/>
    <typedef-decl name='MspmonStatus' type-id='3ff5601b' id='8a92544c'/>
    <typedef-decl name='MspmonVisitor' type-id='76c35051' id='cb5da4c0'/>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint32_t' type-id='f0981eec' id='62f1140c'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <pointer-type-def type-id='db6d89ce' size-in-bits='64' id='f96c137b'/>
    <qualified-type-def type-id='41c233ac' const='yes' id='4817e0fc'/>
    <pointer-type-def type-id='4817e0fc' size-in-bits='64' id='5396f0e2'/>
    <qualified-type-def type-id='1d686ce7' const='yes' id='b54b4c37'/>
    <pointer-type-def type-id='b54b4c37' size-in-bits='64' id='8288d1a7'/>
    <pointer-type-def type-id='7a64d845' size-in-bits='64' id='76c35051'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <function-decl name='mspmon_start' mangled-name='mspmon_start' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mspmon_start'>
      <parameter type-id='80f4b756' name='kinds'/>
      <parameter type-id='5396f0e2' name='options'/>
      <return type-id='8a92544c'/>
    </function-decl>
    <function-decl name='mspmon_stop' mangled-name='mspmon_stop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mspmon_stop'>
      <return type-id='8a92544c'/>
    </function-decl>
    <function-decl name='mspmon_read' mangled-name='mspmon_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mspmon_read'>
      <parameter type-id='cb5da4c0' name='visit'/>
      <parameter type-id='eaa32e2f' name='data'/>
      <return type-id='8a92544c'/>
    </function-decl>
    <function-decl name='mspmon_save' mangled-name='mspmon_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mspmon_save'>
      <parameter type-id='80f4b756' name='path'/>
      <return type-id='8a92544c'/>
    </function-decl>
    <function-decl name='mspmon_get_counts' mangled-name='mspmon_get_counts' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mspmon_get_counts'>
      <parameter type-id='f96c137b' name='counts'/>
      <return type-id='8a92544c'/>
    </function-decl>
    <function-type size-in-bits='64' id='7a64d845'>
      <parameter type-id='8288d1a7'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
  </abi-instr>
</abi-corpus>
