"""The statistics: arrays in, frozen values out. No files and no printing."""
