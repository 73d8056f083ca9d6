// A seeded random program. What it does depends on its seed alone, never on what the device answers.

const { MAP_READ, MAP_WRITE, COPY_SRC, COPY_DST, STORAGE, UNIFORM, QUERY_RESOLVE } = GPUBufferUsage;
const T = GPUTextureUsage;

const SHADER = `
@group(0) @binding(0) var<storage, read> given: array<u32>;
@group(0) @binding(1) var<storage, read_write> kept: array<u32>;
@group(0) @binding(2) var image: texture_2d<f32>;
@group(0) @binding(3) var<uniform> tint: vec4u;
@group(0) @binding(4) var painted: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(48) fn mix(@builtin(local_invocation_index) at: u32) { kept[at] = kept[at] * 3 + given[at] + 1; }
@compute @workgroup_size(4, 2) fn paint(@builtin(local_invocation_id) at: vec3u) {
  textureStore(painted, at.xy, unpack4x8unorm(given[at.x + at.y * 4]));
}
@vertex fn corner(@builtin(vertex_index) index: u32, @builtin(instance_index) shape: u32) -> @builtin(position) vec4f {
  let lean = f32(shape % 7) * 0.21;
  return vec4f(f32(index & 1) * (1.3 + lean) - 1, f32(index >> 1) * (2.6 - lean) - 1, f32((shape + index) % 5) * 0.2, 1);
}
@fragment fn colour(@builtin(position) at: vec4f) -> @location(0) vec4f {
  return textureLoad(image, vec2u(at.xy) % textureDimensions(image), 0) * 0.5 + unpack4x8unorm(tint.x + 0x204060) * 0.3;
}`;

export function randomOf(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (count) => Math.floor(next() * count);
  return { below, chance: (share) => next() < share, pick: (list) => list[below(list.length)] };
}

const digest = (bytes) => `${new Uint8Array(bytes).reduce((sum, byte) => (Math.imul(sum, 31) + byte) | 0, 7)}`;

/** `point` is awaited wherever a loss may come, and `rest` lets time pass. Gives all that the program was told. */
export async function runProgram(device, seed, { point, rest }) {
  const { below, chance, pick } = randomOf(seed);
  const { queue } = device;
  const carelessness = pick([0, 0.02, 0.08]);
  const slips = () => chance(carelessness);
  const maybe = (flag, share = 0.85) => (chance(share) ? flag : 0);
  const noise = (length) => Uint8Array.from({ length }, () => below(256));
  const answers = [];
  const tell = (title, answer) =>
    answers.push(
      Promise.resolve(answer).then(
        (value) => `${title}: ${value}`,
        ({ name }) => `${title} fails: ${name}`,
      ),
    );
  const [buffers, textures, stagings, bundles] = [[], [], [], []];
  let encoder;
  let scopes = 0;

  /** One that allows a use, unless the program slips. */
  function choose(list, flag, make, fits = () => true) {
    const right = list.filter((each) => (each.usage & flag) === flag && fits(each) && !each.isDestroyed);
    return (slips() && pick(list)) || (chance(0.93) && pick(right)) || make(flag);
  }

  function newBuffer(flag = 0) {
    const usage = flag | maybe(STORAGE) | maybe(UNIFORM) | maybe(COPY_SRC, 0.6) | maybe(COPY_DST, 0.6) | QUERY_RESOLVE;
    const mappedAtCreation = chance(0.5);
    const buffer = device.createBuffer({
      label: `b${buffers.length}`,
      size: pick([2048, 8192]),
      usage,
      mappedAtCreation,
    });
    if (mappedAtCreation) new Uint8Array(buffer.getMappedRange(0, 1024)).set(noise(1024));
    if (mappedAtCreation && !slips()) buffer.unmap();
    buffers.push(buffer);
    return buffer;
  }

  function newTexture(flag = 0) {
    const usage = flag | maybe(T.TEXTURE_BINDING) | maybe(T.RENDER_ATTACHMENT) | maybe(T.STORAGE_BINDING, 0.5);
    const texture = device.createTexture({
      label: `t${textures.length}`,
      size: chance(0.5) ? [8, 8, pick([1, 2])] : { width: 8, height: 8 },
      mipLevelCount: pick([1, 2]),
      format: 'rgba8unorm',
      usage: usage | maybe(T.COPY_SRC, 0.6) | maybe(T.COPY_DST, 0.6) || T.COPY_DST,
    });
    textures.push(texture);
    return texture;
  }

  const buffer = (flag, other) => choose(buffers, flag, newBuffer, (each) => each !== other);
  const texture = (flag, other) => choose(textures, flag, newTexture, (each) => each !== other);
  const viewOf = (of, baseMipLevel = 0) =>
    of.createView({ dimension: '2d', baseMipLevel, mipLevelCount: 1, baseArrayLayer: below(of.depthOrArrayLayers) });
  const offset = () => pick([0, 0, 256, 512, 1024]) + (slips() ? pick([2, 8192]) : 0);
  const encoding = () => (encoder ??= device.createCommandEncoder());

  /** All of an image, or a part. */
  function box(of) {
    const mipLevel = below(of.mipLevelCount);
    const side = 8 >> mipLevel;
    const [x, y] = chance(0.5) ? [0, 0] : [below(side), below(side)];
    const place = { texture: of, mipLevel, origin: [x, y, below(of.depthOrArrayLayers)] };
    return [place, [side - x + +slips(), side - y]];
  }

  const module = device.createShaderModule({ code: SHADER });
  const computing = { layout: 'auto', compute: { module, entryPoint: 'mix' } };
  await point();
  const mix = await device.createComputePipelineAsync(computing);
  computing.compute.entryPoint = 'paint';
  const paint = device.createComputePipeline(computing);
  const groupLayout = device.createBindGroupLayout({
    entries: [
      { binding: 2, visibility: GPUShaderStage.FRAGMENT, texture: {} },
      { binding: 3, visibility: GPUShaderStage.FRAGMENT, buffer: { hasDynamicOffset: true } },
    ],
  });
  const [count, depthFormat] = [pick([1, 4]), pick(['depth24plus', 'depth16unorm', 'depth32float'])];
  const add = { srcFactor: 'one', dstFactor: 'src-alpha' };
  const drawing = device.createRenderPipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts: new Set([groupLayout]) }),
    vertex: { module },
    fragment: { module, targets: [{ format: 'rgba8unorm', blend: { color: add, alpha: {} } }] },
    depthStencil: { format: depthFormat, depthWriteEnabled: true, depthCompare: 'less' },
    multisample: { count },
  });
  const [samples, depth] = ['rgba8unorm', depthFormat].map((format) =>
    device.createTexture({ size: [8, 8], format, sampleCount: count, usage: T.RENDER_ATTACHMENT }).createView(),
  );
  const queries = device.createQuerySet({ type: 'occlusion', count: 2 });

  function drawWith(pass, target) {
    const entries = [
      { binding: 2, resource: viewOf(texture(T.TEXTURE_BINDING, target)) },
      { binding: 3, resource: { buffer: buffer(UNIFORM), size: 16 } },
    ];
    const group = device.createBindGroup({ layout: groupLayout, entries });
    const offsets = [offset()];
    entries.reverse().pop();
    pass.setPipeline(drawing);
    if (chance(0.5)) pass.setBindGroup(0, group, offsets);
    else pass.setBindGroup(0, group, Uint32Array.of(1, offsets[0], 1), 1, 1);
    offsets[0] = 3;
    pass.draw(3, 1, 0, below(35));
  }

  async function dispatch(pipeline, given, written) {
    const entries = [{ binding: 0, resource: { buffer: given } }, written];
    const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: entries.values() });
    const pass = encoding().beginComputePass();
    pass.setPipeline(pipeline);
    await point();
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(1);
    pass.end();
  }

  async function render(target = texture(T.RENDER_ATTACHMENT), loadOp = () => pick(['load', 'load', 'clear'])) {
    const view = viewOf(target);
    const where = count > 1 ? { view: samples, resolveTarget: view } : { view };
    const pass = encoding().beginRenderPass({
      colorAttachments: [{ ...where, loadOp: loadOp(), storeOp: 'store', clearValue: [0.1, 0.2, 0.3, 1] }],
      depthStencilAttachment: { view: depth, depthLoadOp: loadOp(), depthStoreOp: 'store', depthClearValue: 1 },
      occlusionQuerySet: queries,
    });
    await point();
    pass.beginOcclusionQuery(below(2));
    drawWith(pass, target);
    pass.endOcclusionQuery();
    if (bundles.length && chance(0.3)) pass.executeBundles([pick(bundles)]);
    await point();
    if (!slips()) pass.end();
  }

  async function submit() {
    const commands = encoding().finish();
    encoder = undefined;
    await point();
    queue.submit([commands]);
    if (slips()) queue.submit([commands]);
  }

  /** It is not awaited, so that a loss may find it in flight. */
  async function read(title, copy) {
    const target = device.createBuffer({ size: 2048, usage: MAP_READ | COPY_DST });
    await submit();
    copy(encoding(), target);
    await submit();
    const mapped = target.mapAsync(GPUMapMode.READ).then(() => digest(target.getMappedRange()));
    tell(
      title,
      mapped.finally(() => target.destroy()),
    );
    tell('state', target.mapState);
  }

  const readBuffer = (source) => read(source.label, (to, target) => to.copyBufferToBuffer(source, 0, target, 0, 2048));
  const readImage = (source, mipLevel = 0, layer = 0) =>
    read(`${source.label} ${mipLevel} ${layer}`, (to, target) => {
      const from = { texture: source, mipLevel, origin: { z: layer } };
      to.copyTextureToBuffer(from, { buffer: target, bytesPerRow: 256 }, [8 >> mipLevel, 8 >> mipLevel]);
    });

  function mixInto(target, source = buffer(STORAGE, target)) {
    return dispatch(mix, source, { binding: 1, resource: { buffer: target } });
  }

  const ACTIONS = {
    writeBuffer() {
      const target = buffer(COPY_DST);
      const data = noise(chance(0.3) ? target.size : pick([16, 256]));
      const from = data.length > 256 ? 0 : offset();
      if (chance(0.3)) queue.writeBuffer(target, from, new Uint32Array(data.buffer), 1, 2);
      else queue.writeBuffer(target, from, pick([data, data.buffer, new Float32Array(data.buffer)]));
      data.fill(0);
    },
    writeTexture() {
      const data = noise(slips() ? 40 : 600);
      const [place, size] = box(texture(T.COPY_DST));
      queue.writeTexture(place, data, { offset: pick([0, 4]), bytesPerRow: slips() ? 4 : pick([32, 36, 64]) }, size);
      data.fill(0);
    },
    image() {
      const pixels = new ImageData(
        new Uint8ClampedArray(noise(12 * 12 * 4)).map((byte, at) => (at % 4 === 3 ? 255 : byte)),
        12,
      );
      const canvas = new OffscreenCanvas(12, 12);
      const pen = canvas.getContext('2d', { willReadFrequently: true });
      pen.putImageData(pixels, 0, 0);
      const source = pick([() => pixels, () => canvas, () => canvas.transferToImageBitmap()])();
      const [place, size] = box(texture(T.COPY_DST | T.RENDER_ATTACHMENT));
      queue.copyExternalImageToTexture(
        { source, origin: [below(3), slips() ? 12 : 1], flipY: chance(0.5) },
        place,
        size,
      );
      source.close?.();
      pixels.data.fill(0);
      pen.reset();
    },
    async stage() {
      await submit();
      const fresh = () => device.createBuffer({ size: 512, usage: MAP_WRITE | COPY_SRC, mappedAtCreation: true });
      const staging = (chance(0.7) && stagings.shift()) || { buffer: fresh() };
      await staging.mapped;
      await point();
      const range = new Uint8Array(staging.buffer.getMappedRange(256 * below(2), 256));
      tell('staged', digest(range));
      await point();
      range.set(noise(200));
      encoding().copyBufferToBuffer(staging.buffer, 0, buffer(COPY_DST), offset(), 512);
      staging.buffer.unmap();
      tell('detached', range.length);
      await submit();
      stagings.push({ ...staging, mapped: staging.buffer.mapAsync(GPUMapMode.WRITE) });
    },
    copyBuffer() {
      const source = buffer(COPY_SRC);
      encoding().copyBufferToBuffer(source, offset(), buffer(COPY_DST, source), offset(), pick([4, 256, 1024]));
    },
    clearBuffer: () => encoding().clearBuffer(buffer(COPY_DST), offset(), pick([undefined, 64])),
    copyToTexture: () =>
      encoding().copyBufferToTexture({ buffer: buffer(COPY_SRC), bytesPerRow: 256 }, ...box(texture(T.COPY_DST))),
    copyToBuffer() {
      const [place, size] = box(texture(T.COPY_SRC));
      encoding().copyTextureToBuffer(place, { buffer: buffer(COPY_DST), bytesPerRow: 256 }, size);
    },
    copyTexture() {
      const source = texture(T.COPY_SRC);
      encoding().copyTextureToTexture({ texture: source }, ...box(texture(T.COPY_DST, source)));
    },
    mix: () => mixInto(buffer(STORAGE)),
    paint() {
      const target = texture(T.STORAGE_BINDING);
      return dispatch(paint, buffer(STORAGE), { binding: 4, resource: viewOf(target, below(target.mipLevelCount)) });
    },
    render: () => render(),
    bundle() {
      const recorder = device.createRenderBundleEncoder({
        colorFormats: ['rgba8unorm'],
        depthStencilFormat: depthFormat,
        sampleCount: count,
      });
      drawWith(recorder);
      bundles.push(recorder.finish());
    },
    resolve: () => encoding().resolveQuerySet(queries, 0, 2, buffer(QUERY_RESOLVE), 256),
    submit,
    async frames() {
      const [one, other] = [buffer(STORAGE), texture(T.RENDER_ATTACHMENT)];
      for (let frame = below(12); frame >= 0; frame--) {
        ACTIONS.writeBuffer();
        await mixInto(one);
        await render(other);
        await submit();
        await rest(100);
      }
    },
    destroy() {
      const doomed = pick(chance(0.5) ? buffers : textures);
      if (doomed) Object.assign(doomed, { isDestroyed: true }).destroy();
    },
    unmap: () => pick(buffers)?.unmap(),
    scope() {
      if (scopes && chance(0.6)) {
        scopes--;
        tell('scope', device.popErrorScope().then(Boolean));
      } else {
        scopes++;
        device.pushErrorScope(pick(['validation', 'validation', 'out-of-memory']));
      }
    },
    badPipeline: () => tell('pipeline', device.createComputePipelineAsync({ layout: 'auto', compute: { module } })),
    done: () => tell('done', queue.onSubmittedWorkDone()),
    readBuffer: () => readBuffer(buffer(COPY_SRC)),
    readImage: () => readImage(texture(T.COPY_SRC)),
    rest: () => rest(pick([100, 400, 900])),
  };
  const names = [...Object.keys(ACTIONS), 'submit', 'submit', 'submit', 'render', 'mix', 'writeBuffer'];

  for (let left = 20 + below(50); left > 0; left--) {
    const name = pick(names);
    await point();
    try {
      await ACTIONS[name]();
    } catch (error) {
      tell(name, `throws ${error.name}`);
    }
  }

  // What cannot be copied is read through a shader.
  await point('last');
  const shown = newTexture(T.RENDER_ATTACHMENT | T.COPY_SRC);
  for (const each of buffers.filter(({ isDestroyed }) => !isDestroyed)) {
    tell(each.label, `${each.usage} ${each.mapState}`);
    each.unmap();
    const source = each.usage & COPY_SRC ? each : newBuffer(STORAGE | COPY_SRC);
    if (source !== each) await mixInto(source, each);
    await readBuffer(source);
  }
  for (const each of textures.filter(({ isDestroyed }) => !isDestroyed)) {
    tell(each.label, each.usage);
    if (each.usage & T.COPY_SRC) await readImage(each, each.mipLevelCount - 1, each.depthOrArrayLayers - 1);
    await render(shown, () => 'load');
    await readImage(each.usage & T.COPY_SRC ? each : shown);
  }
  for (; scopes; scopes--) tell('scope', device.popErrorScope().then(Boolean));
  await Promise.all(stagings.map(({ mapped }) => mapped));
  return Promise.all(answers);
}
