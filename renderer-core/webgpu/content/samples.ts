import type { NativeDevice } from '../shadow/native-device.ts';
import type { Image, KeptTexture } from '../shadow/textures.ts';
import { TEXTURE } from '../track/flags.ts';

// Depth and the samples of a multisampled image pass through a plain texture, which has a layer for each sample.

const pipelines = new WeakMap<NativeDevice, Map<string, GPURenderPipeline>>();

const COVER = `struct Corner { @builtin(position) at: vec4f, @location(0) @interpolate(flat, either) index: u32 }
@vertex fn cover(@builtin(vertex_index) v: u32, @builtin(instance_index) i: u32) -> Corner {
return Corner(vec4f(f32(v & 1) * 4 - 1, f32(v >> 1) * 4 - 1, 0, 1), i); }`;

/** Moves one image of a texture to or from its plain form. Use it under `directly`. */
export class Samples {
  readonly plain: GPUTexture;
  private readonly isDepth: boolean;
  private readonly scalar: string;

  constructor(
    private readonly native: NativeDevice,
    private readonly texture: KeptTexture,
    private readonly image: Image,
  ) {
    const { format, sampleCount } = texture.shape;
    const [width, height] = texture.sizeAt(image.mipLevel);
    this.isDepth = image.aspect === 'depth-only';
    this.scalar = /uint/.test(format) ? 'u32' : /sint/.test(format) ? 'i32' : 'f32';
    this.plain = native.raw.createTexture({
      size: [width, height, sampleCount],
      format: this.isDepth ? 'r32float' : (format as GPUTextureFormat),
      usage: TEXTURE.COPY_SRC | TEXTURE.COPY_DST | TEXTURE.TEXTURE_BINDING | TEXTURE.RENDER_ATTACHMENT,
    });
  }

  private view(aspect: GPUTextureAspect): GPUTextureView {
    const { mipLevel: baseMipLevel, layer: baseArrayLayer } = this.image;
    const texture = this.texture.native() as GPUTexture;
    return texture.createView({ dimension: '2d', baseMipLevel, mipLevelCount: 1, baseArrayLayer, aspect });
  }

  private draw(
    encoder: GPUCommandEncoder,
    fragment: string,
    state: { targets: GPUColorTargetState[] } & Partial<GPURenderPipelineDescriptor>,
    resource: GPUTextureView,
    attachments: GPURenderPassDescriptor,
    index = 0,
  ): void {
    const { native } = this;
    const known = pipelines.get(native) ?? new Map<string, GPURenderPipeline>();
    const key = fragment + JSON.stringify(state);
    let pipeline = known.get(key);
    if (!pipeline) {
      const module = native.raw.createShaderModule({ code: `${COVER} @group(0) @binding(0) var t: ${fragment}` });
      const stages = { vertex: { module }, fragment: { module, targets: state.targets } };
      pipeline = native.raw.createRenderPipeline({ ...state, ...stages, layout: 'auto' });
      pipelines.set(native, known.set(key, pipeline));
    }
    const pass = encoder.beginRenderPass(attachments);
    const entries = [{ binding: 0, resource }];
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, native.raw.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.draw(3, 1, 0, index);
    pass.end();
  }

  flatten(encoder: GPUCommandEncoder): void {
    const { plain, isDepth, scalar } = this;
    const samples = plain.depthOrArrayLayers;
    const kind = samples > 1 ? 'multisampled_2d' : '2d';
    const fragment = `${isDepth ? `texture_depth_${kind}` : `texture_${kind}<${scalar}>`};
@fragment fn f(c: Corner) -> @location(0) vec4<${scalar}> { return vec4(textureLoad(t, vec2u(c.at.xy), c.index)); }`;
    for (let sample = 0; sample < samples; sample++) {
      const view = plain.createView({ dimension: '2d', baseArrayLayer: sample });
      const colorAttachments = [{ view, loadOp: 'clear', storeOp: 'store' } as const];
      const source = this.view(this.image.aspect);
      this.draw(encoder, fragment, { targets: [{ format: plain.format }] }, source, { colorAttachments }, sample);
    }
  }

  expand(encoder: GPUCommandEncoder): void {
    const { plain, isDepth, scalar } = this;
    const format = this.texture.shape.format as GPUTextureFormat;
    const view = this.view('all');
    const multisample = { count: plain.depthOrArrayLayers };
    const source = plain.createView({ dimension: '2d-array' });
    const fragment = `texture_2d_array<${scalar}>;
@fragment fn f(c: Corner, @builtin(sample_index) s: u32) -> ${isDepth ? '@builtin(frag_depth) f32' : `@location(0) vec4<${scalar}>`} {
return textureLoad(t, vec2u(c.at.xy), s, 0)${isDepth ? '.r' : ''}; }`;
    if (isDepth) {
      const depthStencil = { format, depthWriteEnabled: true, depthCompare: 'always' } as const;
      const stencilReadOnly = format.includes('stencil');
      this.draw(encoder, fragment, { targets: [], depthStencil, multisample }, source, {
        colorAttachments: [],
        depthStencilAttachment: { view, depthLoadOp: 'load', depthStoreOp: 'store', stencilReadOnly },
      });
    } else {
      const colorAttachments = [{ view, loadOp: 'clear', storeOp: 'store' } as const];
      this.draw(encoder, fragment, { targets: [{ format }], multisample }, source, { colorAttachments });
    }
  }
}
