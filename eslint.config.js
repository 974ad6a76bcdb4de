import js from "@eslint/js";

// tsc finds undefined names, and knows the browser's.
export default [js.configs.recommended, { rules: { "no-undef": "off" } }];
