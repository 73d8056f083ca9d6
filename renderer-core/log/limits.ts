/** The bounds of the log format, all well above real use. Texts are counted in UTF-16 code units. */
export const LIMITS = {
  id: 256,
  label: 4096,
  url: 8192,
  text: 65_536,
  shaderSource: 2_000_000,
  thumbnail: 500_000,
  stackFrames: 64,
  /** Evidence, activities, resources, creation sites, extensions and GL limits in one event. */
  list: 1000,
  uniforms: 4096,
  events: 1_000_000,
  logBytes: 256 * 2 ** 20,
} as const;
