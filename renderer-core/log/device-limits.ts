/**
 * The limits of a WebGPU adapter that the `weakerGpu` fault can lower, and how far. These are what the standard promises
 * of every adapter, and a device has them without asking, so nothing less could be enforced.
 */
export const LEAST_DEVICE_LIMITS: Record<string, number> = {
  maxTextureDimension1D: 8192,
  maxTextureDimension2D: 8192,
  maxTextureDimension3D: 2048,
  maxTextureArrayLayers: 256,
  maxBindGroups: 4,
  maxSampledTexturesPerShaderStage: 16,
  maxStorageBuffersPerShaderStage: 8,
  maxStorageTexturesPerShaderStage: 4,
  maxUniformBufferBindingSize: 2 ** 16,
  maxStorageBufferBindingSize: 2 ** 27,
  maxBufferSize: 2 ** 28,
  maxVertexAttributes: 16,
  maxInterStageShaderVariables: 16,
  maxColorAttachmentBytesPerSample: 32,
  maxComputeWorkgroupStorageSize: 2 ** 14,
  maxComputeInvocationsPerWorkgroup: 256,
  maxComputeWorkgroupSizeX: 256,
  maxComputeWorkgroupSizeY: 256,
};
