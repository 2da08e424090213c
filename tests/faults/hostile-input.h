#pragma once

void add_hostile_input_tests (void);
