"""The tabs of the control panel."""
