#pragma once

void add_changing_input_tests (void);
