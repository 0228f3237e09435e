//! Vector kernels, chosen for the processor at run time.
