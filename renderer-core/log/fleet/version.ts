export const REPORT_FORMAT = 'gpu-vitals-report';
export const REPORT_VERSION = 1;

/** The longest texts, in UTF-16 code units. At three bytes each they keep a report under 2 KB. */
export const TEXT_LIMITS = { gpu: 200, label: 100, release: 100 } as const;
