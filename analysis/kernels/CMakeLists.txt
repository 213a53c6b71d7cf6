fluxscope_library(analysis_kernels FOLDERS . PUBLIC fluxscope_device)
