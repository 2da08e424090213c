foreach name : ['faults', 'formats', 'program', 'simulation']
  test(
    'sample-' + name,
    executable(
      'test-' + name,
      'test-@0@.c'.format(name),
      dependencies: [sample_dep, support_dep],
    ),
    env: {'MSPROF_SAMPLE': sample_program.full_path()},
    depends: sample_program,
    kwargs: test_options,
  )
endforeach
