/* Tells the host where a plugin crashed. */
#pragma once

/* For a signal handler: sends the frames of the interrupted code, as far as they can be found. */
void msp_unwinding_send_frames (void);
