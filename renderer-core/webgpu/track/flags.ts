// The usage and mapping flags of the standard. The browser's own constants are missing where it has no WebGPU.

export const BUFFER = { MAP_READ: 1, MAP_WRITE: 2, COPY_SRC: 4, COPY_DST: 8, STORAGE: 0x80 } as const;

export const TEXTURE = {
  COPY_SRC: 1,
  COPY_DST: 2,
  TEXTURE_BINDING: 4,
  STORAGE_BINDING: 8,
  RENDER_ATTACHMENT: 0x10,
  TRANSIENT_ATTACHMENT: 0x20,
} as const;

export const MAP = { READ: 1, WRITE: 2 } as const;

/** In a copy between a buffer and a texture, rows start at multiples of this. */
export const ROW_ALIGNMENT = 256;
