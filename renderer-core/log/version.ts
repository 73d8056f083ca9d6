export const LOG_FORMAT = 'gpu-vitals-log';
export const FORMAT_VERSION = 2;
