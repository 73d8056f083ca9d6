/** Without these, Chromium blocks WebGL for a site after its second real loss. */
export const REPEATED_CRASH_ARGS = ['--disable-domain-blocking-for-3d-apis', '--disable-gpu-process-crash-limit'];
