import js from '@eslint/js';

const MARKUP_SINKS = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'srcdoc', 'write'];

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: 'error',
      'max-lines-per-function': ['error', 80],
      'no-eval': 'error',
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  {
    // These share one scope. tsc, which sees them together, checks that every name is defined.
    files: ['core/report/page/**/*.js'],
    languageOptions: { ecmaVersion: 2021, sourceType: 'script' },
    rules: {
      'no-undef': 'off',
      'no-unused-vars': ['error', { vars: 'local' }],
      'no-restricted-properties': [
        'error',
        ...MARKUP_SINKS.map((property) => ({ property, message: 'Text from a profile must stay text.' })),
      ],
    },
  },
  {
    files: ['tests/browser/*.mjs'],
    languageOptions: {
      globals: { Buffer: false, document: false, getComputedStyle: false, process: false, URL: false },
    },
  },
];
