const STARS = 6000;
const NEBULA_SIDE = 256;

const NEBULA = `
@group(0) @binding(0) var nebula: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(8, 8)
fn bake(@builtin(global_invocation_id) texel: vec3u) {
  var at = vec2f(texel.xy) / ${NEBULA_SIDE} * 5;
  for (var fold = 1.0; fold < 7; fold += 1) {
    at += sin(at.yx * fold * 1.3 + fold) * 0.55 / fold;
  }
  let glow = pow(0.5 + 0.25 * (sin(at.x) + cos(at.y)), 2);
  textureStore(nebula, texel.xy, vec4f(mix(vec3f(0.02, 0.03, 0.1), vec3f(0.42, 0.16, 0.5), glow), 1));
}`;

const GALAXY = `
struct View { aspect: f32, seconds: f32 }
struct Corner { @builtin(position) position: vec4f, @location(0) at: vec2f, @location(1) colour: vec3f }

@group(0) @binding(0) var nebula: texture_2d<f32>;
@group(0) @binding(1) var smoothly: sampler;
@group(0) @binding(2) var<uniform> view: View;

fn cornerOf(index: u32) -> vec2f {
  return vec2f(f32(index & 1), f32(index >> 1)) * 4 - 1;
}

@vertex fn cover(@builtin(vertex_index) index: u32) -> Corner {
  return Corner(vec4f(cornerOf(index), 0, 1), cornerOf(index) / 2 + 0.5, vec3f());
}

@fragment fn sky(corner: Corner) -> @location(0) vec4f {
  return textureSample(nebula, smoothly, corner.at);
}

@vertex fn orbit(@builtin(vertex_index) index: u32, @location(0) star: vec2f) -> Corner {
  let angle = star.y + view.seconds * 0.08;
  let place = vec2f(cos(angle), sin(angle) * 0.5) * star.x + cornerOf(index) * 0.008;
  let colour = mix(vec3f(1, 0.8, 0.5), vec3f(0.4, 0.6, 1), min(star.x, 1));
  return Corner(vec4f(place.x / view.aspect, place.y, 0, 1), cornerOf(index), colour);
}

@fragment fn shine(corner: Corner) -> @location(0) vec4f {
  return vec4f(corner.colour * max(0, 1 - length(corner.at)) * 0.7, 0);
}`;

/** Computed once, so the nebula exists nowhere but on the GPU. */
function bakeNebula(device: GPUDevice, nebula: GPUTexture): void {
  const module = device.createShaderModule({ label: 'Nebula', code: NEBULA });
  const pipeline = device.createComputePipeline({ label: 'Bake', layout: 'auto', compute: { module } });
  const entries = [{ binding: 0, resource: nebula.createView() }];
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(NEBULA_SIDE / 8, NEBULA_SIDE / 8);
  pass.end();
  device.queue.submit([encoder.finish()]);
}

/** A radius and an angle for each star, on two arms. */
const ORBITS = new Float32Array(
  Array.from({ length: STARS }, (_, index) => {
    const radius = Math.random() ** 1.4 * 1.3;
    return [radius, index * Math.PI - radius * 4 + (Math.random() - Math.random()) * 0.9];
  }).flat(),
);

/** Sets everything up for a device, and returns the function that draws a frame. */
export function createGalaxy(
  device: GPUDevice,
  context: GPUCanvasContext,
  withNebula: boolean,
): (seconds: number) => void {
  const format = navigator.gpu.getPreferredCanvasFormat();
  context.configure({ device, format });

  const nebula = device.createTexture({
    label: 'nebula',
    size: [NEBULA_SIDE, NEBULA_SIDE],
    format: 'rgba8unorm',
    usage: GPUTextureUsage.STORAGE_BINDING | GPUTextureUsage.TEXTURE_BINDING,
  });
  if (withNebula) bakeNebula(device, nebula);

  const { VERTEX, UNIFORM, COPY_DST } = GPUBufferUsage;
  const orbits = device.createBuffer({ label: 'orbits', size: ORBITS.byteLength, usage: VERTEX | COPY_DST });
  const view = device.createBuffer({ label: 'view', size: 8, usage: UNIFORM | COPY_DST });
  device.queue.writeBuffer(orbits, 0, ORBITS);

  const module = device.createShaderModule({ label: 'Galaxy', code: GALAXY });
  const sky = device.createRenderPipeline({
    label: 'Sky',
    layout: 'auto',
    vertex: { module, entryPoint: 'cover' },
    fragment: { module, entryPoint: 'sky', targets: [{ format }] },
  });
  const add: GPUBlendComponent = { operation: 'add', srcFactor: 'one', dstFactor: 'one' };
  const stars = device.createRenderPipeline({
    label: 'Stars',
    layout: 'auto',
    vertex: {
      module,
      entryPoint: 'orbit',
      buffers: [
        { arrayStride: 8, stepMode: 'instance', attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x2' }] },
      ],
    },
    fragment: { module, entryPoint: 'shine', targets: [{ format, blend: { color: add, alpha: add } }] },
  });
  const skyGroup = device.createBindGroup({
    layout: sky.getBindGroupLayout(0),
    entries: [
      { binding: 0, resource: nebula.createView() },
      { binding: 1, resource: device.createSampler({ magFilter: 'linear' }) },
    ],
  });
  const starGroup = device.createBindGroup({
    layout: stars.getBindGroupLayout(0),
    entries: [{ binding: 2, resource: { buffer: view } }],
  });

  return (seconds) => {
    const target = context.getCurrentTexture();
    device.queue.writeBuffer(view, 0, new Float32Array([target.width / target.height, seconds]));
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view: target.createView(), loadOp: 'clear', storeOp: 'store' }],
    });
    pass.setPipeline(sky);
    pass.setBindGroup(0, skyGroup);
    pass.draw(3);
    pass.setPipeline(stars);
    pass.setBindGroup(0, starGroup);
    pass.setVertexBuffer(0, orbits);
    pass.draw(3, STARS);
    pass.end();
    device.queue.submit([encoder.finish()]);
  };
}
