import { ENUMS } from './actor.js';

// Where Chromium contradicts itself with no layer. Each rule looks at the twin alone.

const BUFFER_TARGETS = [
  'ARRAY',
  'ELEMENT_ARRAY',
  'COPY_READ',
  'COPY_WRITE',
  'PIXEL_PACK',
  'PIXEL_UNPACK',
  'UNIFORM',
  'TRANSFORM_FEEDBACK',
].map((name) => `${name}_BUFFER`);

const CONTENTS = /^(read\(|canvas$|\w+\d($| level| sampled))/;

const attachment = (gl, index, name, target = gl.FRAMEBUFFER) =>
  gl.getFramebufferAttachmentParameter(target, gl.COLOR_ATTACHMENT0 + index, gl[`FRAMEBUFFER_ATTACHMENT_${name}`]);

/** A pointer without a buffer is not even sent on to be refused. */
const isRefusedPointer = ({ gl }, refused) => refused || !gl.getParameter(gl.ARRAY_BUFFER_BINDING);
const isRefused = (_, refused) => refused;
const hasRivalAttachments = ({ gl }) =>
  !gl.readBuffer && gl.checkFramebufferStatus(gl.FRAMEBUFFER) === gl.FRAMEBUFFER_UNSUPPORTED;

const drawBuffersOf = (gl) =>
  (gl.getParameter(gl.FRAMEBUFFER_BINDING) ? [0, 1, 2] : [0]).map((index) =>
    gl.getParameter(ENUMS.DRAW_BUFFER0 + index),
  );

/** Whether the canvas, or an image of the bound framebuffer, has its draw buffer off. */
const hasIdleImage = ({ gl, scope }) =>
  !!scope.drawBuffers &&
  drawBuffersOf(gl).some(
    (buffer, index) => !buffer && (!gl.getParameter(gl.FRAMEBUFFER_BINDING) || attachment(gl, index, 'OBJECT_TYPE')),
  );

function mayDropClear(twin) {
  const { gl } = twin;
  if (!gl.readBuffer || !gl.getParameter(gl.FRAMEBUFFER_BINDING)) return false;
  const get = (name) => attachment(gl, 0, name);
  const isLayer = get('OBJECT_TYPE') === gl.TEXTURE && get('TEXTURE_LAYER') > 0;
  return isLayer && ((get('BLUE_SIZE') > 0 && !get('ALPHA_SIZE')) || hasIdleImage(twin));
}

function blitsInnerLayer({ gl, volumes }, refused) {
  if (refused || !gl.getParameter(gl.READ_FRAMEBUFFER_BINDING)) return false;
  const get = (name) =>
    attachment(gl, gl.getParameter(gl.READ_BUFFER) - gl.COLOR_ATTACHMENT0, name, gl.READ_FRAMEBUFFER);
  return volumes.has(get('OBJECT_NAME')) && get('TEXTURE_LAYER') > 0;
}

/** The bytes of a buffer, or 0 for one that has been deleted. */
function sizeOf(gl, buffer) {
  if (!gl.isBuffer(buffer)) return 0;
  const bound = gl.getParameter(gl.ARRAY_BUFFER_BINDING);
  gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
  const size = gl.getBufferParameter(gl.ARRAY_BUFFER, gl.BUFFER_SIZE);
  gl.bindBuffer(gl.ARRAY_BUFFER, bound);
  return size;
}

/** Whether a draw's last vertex begins past the end of a buffer, taking packed vertices to be floats. */
function overruns({ gl }, refused, line) {
  const [first, count] = line.split(/, |\)/).slice(1).map(Number);
  return [0, 1].some((index) => {
    const get = (name) => gl.getVertexAttrib(index, ENUMS[`VERTEX_ATTRIB_ARRAY_${name}`]);
    if (refused || !get('ENABLED')) return false;
    const size = sizeOf(gl, get('BUFFER_BINDING'));
    return size > 0 && (first + count - 1) * (get('STRIDE') || get('SIZE') * 4) >= size;
  });
}

/** Calls, when they mislead, and the getters that say nothing from then on. */
const MISLEADING = [
  // Chromium notes these calls for its getters before its GPU process refuses them.
  [
    /^vertexAttribI?Pointer/,
    isRefusedPointer,
    /VERTEX_ATTRIB_ARRAY_(?!ENABLED|DIVISOR)| offset$|^errors of (multiD|d)raw/,
  ],
  [/^renderbufferStorage/, isRefused, /RENDERBUFFER_(WIDTH|HEIGHT|INTERNAL_FORMAT)/],
  [/^bindBuffer(Base|Range)/, isRefused, /(UNIFORM|TRANSFORM_FEEDBACK)_BUFFER_BINDING/],
  [/^framebuffer(Texture|Renderbuffer)/, isRefused, /FRAMEBUFFER_ATTACHMENT_/],
  // While WebGL 1's depth and stencil points conflict, its GPU process keeps whichever image came first.
  [
    /^framebuffer(Texture|Renderbuffer)/,
    hasRivalAttachments,
    /(DEPTH|STENCIL)_ATTACHMENT FRAMEBUFFER_ATTACHMENT_(?!OBJECT)/,
  ],
  // What lies past the end of a vertex buffer is undefined: ANGLE gives the bytes of other buffers.
  [/^drawArrays/, overruns, CONTENTS],
  // ANGLE drops the clear of one layer of a 3D texture that is RGB, or has another layer at a draw buffer that is off.
  [/^clear(\(|Buffer)/, mayDropClear, CONTENTS],
  // A blit leaves other memory's bytes in a new image whose draw buffer is off.
  [/^blitFramebuffer/, (twin, refused) => !refused && hasIdleImage(twin), CONTENTS],
  // A blit that converts takes another layer of a 3D texture than the one attached.
  [/^blitFramebuffer/, blitsInnerLayer, CONTENTS],
  // It resets the other draw buffers' masks when it resizes; the layer puts back what the page had set.
  [/^gl\.(canvas|drawingBuffer)|^drawingBuffer/, () => true, /^draw buffer [1-9] COLOR_WRITEMASK/],
];

export function misledGetters(twin, line, refused) {
  const rules = MISLEADING.filter(([calls]) => calls.test(line));
  const getters = rules.flatMap(([, misleads, getters]) => (misleads(twin, refused, line) ? getters : []));
  if (rules.length) twin.takeErrors();
  return getters;
}

const boundAt = ({ gl }, target) =>
  gl.getParameter(target === 'READ_FRAMEBUFFER' ? ENUMS.READ_FRAMEBUFFER_BINDING : gl.FRAMEBUFFER_BINDING);

const detach = (target, point) => `framebufferRenderbuffer(${target}, ${point}, RENDERBUFFER, null)`;

/** Deleted, or never bound. Asked of the other kind, the browser throws. */
const isNoImage = (twin, name) =>
  twin.variables[name] && ['Texture', 'Renderbuffer'].some((kind) => twin.run(`is${kind}(${name})`) === 'false');

const isEmpty = (twin, sides) => sides.some((side) => ['0', 'NaN'].includes(twin.run(side)));

/** Uses a program of its own, and then none. */
const DROP_PROGRAM = `((program) => {
  for (const stage of [VERTEX_SHADER, FRAGMENT_SHADER]) {
    const shader = createShader(stage);
    shaderSource(shader, 'void main(){}');
    compileShader(shader);
    attachShader(program, shader);
  }
  linkProgram(program);
  useProgram(program);
  useProgram(null);
})(createProgram())`;

const staleTargets = (gl) =>
  BUFFER_TARGETS.filter(
    (target) =>
      gl[target] && !gl.getParameter(gl[`${target}_BINDING`]) && gl.getBufferParameter(gl[target], gl.BUFFER_USAGE),
  ).map((target) => `bindBuffer(${target}, null)`);

/** Unbinds the indexed points of which `get` gives answers that `matches` picks. */
function unbindRanges(gl, matches) {
  const lines = (gl.bindBufferBase ? ['UNIFORM_BUFFER', 'TRANSFORM_FEEDBACK_BUFFER'] : []).flatMap((target) =>
    [0, 1, 2]
      .filter((index) => matches((part) => gl.getIndexedParameter(gl[`${target}_${part}`], index)))
      .map((index) => `bindBufferBase(${target}, ${index}, null)`),
  );
  return lines.length && gl.getParameter(gl.TRANSFORM_FEEDBACK_ACTIVE) ? ['endTransformFeedback()', ...lines] : lines;
}

/** Unbinds, on the first texture units, each target at which the twin says that nothing is bound. */
function emptyUnits(gl) {
  const active = gl.getParameter(gl.ACTIVE_TEXTURE);
  const lines = [0, 1, 2, 3].flatMap((unit) => {
    gl.activeTexture(gl.TEXTURE0 + unit);
    const empty = ['2D', 'CUBE_MAP', '3D', '2D_ARRAY'].filter(
      (kind) => gl[`TEXTURE_${kind}`] && !gl.getParameter(gl[`TEXTURE_BINDING_${kind}`]),
    );
    return [`activeTexture(TEXTURE0 + ${unit})`, ...empty.map((kind) => `bindTexture(TEXTURE_${kind}, null)`)];
  });
  return [...lines, `activeTexture(${active})`];
}

/**
 * Calls that leave Chromium's renderer and its GPU process at odds, and lines that make them agree again. Both
 * contexts run those lines, and everything is still compared.
 */
const MENDS = [
  // After a refusal the renderer acts as if capture had begun. Without a loss the layer must bear with that.
  [
    /^beginTransformFeedback/,
    ({ gl }, { refused, lossy }) => {
      const program = gl.getParameter(gl.CURRENT_PROGRAM);
      // It also begins with a program that says that it is not linked.
      const isAtOdds = gl.getParameter(gl.TRANSFORM_FEEDBACK_ACTIVE)
        ? program && !gl.getProgramParameter(program, gl.LINK_STATUS)
        : refused;
      return lossy && isAtOdds ? ['endTransformFeedback()'] : [];
    },
  ],
  [
    /^resumeTransformFeedback/,
    ({ gl }, { refused, lossy }) =>
      refused && lossy && gl.getParameter(gl.TRANSFORM_FEEDBACK_PAUSED) ? ['pauseTransformFeedback()'] : [],
  ],
  // The renderer takes a refused image to be attached.
  [
    /^framebuffer(Texture|Renderbuffer)/,
    (twin, { refused, line }) => {
      const [target, point, ...rest] = line.slice(line.indexOf('(') + 1, -1).split(', ');
      // It also takes 0 for a face, with no error, and then holds an attachment that is no image.
      if (!refused && line.startsWith('framebufferTexture2D') && twin.run(rest[0]) === '0')
        return [detach(target, point)];
      // Where WebGL 1's depth and stencil points conflict, it sends nothing on, so no image is refused.
      const image = rest[line.startsWith('framebufferTexture2D') || rest[0] === 'RENDERBUFFER' ? 1 : 0];
      if (!refused && hasRivalAttachments(twin) && isNoImage(twin, image)) return [detach(target, point)];
      const attached =
        refused &&
        twin.run(`getFramebufferAttachmentParameter(${target}, ${point}, FRAMEBUFFER_ATTACHMENT_OBJECT_NAME)`);
      const framebuffer = boundAt(twin, target);
      const place = `${twin.describe(framebuffer)} ${point}`;
      if (!refused) twin.attached.set(place, image);
      if (attached === 'null' || !rest.includes(attached)) return [];
      twin.phantoms.push({ image: attached, target, point, framebuffer });
      // It also lets go of the image that is attached, which ends one that has been deleted.
      const endsImage = isNoImage(twin, twin.attached.get(place));
      // In WebGL 1 it counts the refused image when it looks for a conflict between depth and stencil.
      const mayConflict = !twin.gl.readBuffer && /DEPTH|STENCIL/.test(point);
      return endsImage || mayConflict ? [detach(target, point)] : [];
    },
  ],
  // An attachment to the framebuffer for reading sends that one's draw buffers to the framebuffer for drawing.
  [
    /^framebuffer\w+\(READ_FRAMEBUFFER/,
    (twin) =>
      twin.gl.readBuffer && boundAt(twin, 'READ_FRAMEBUFFER') !== boundAt(twin, 'FRAMEBUFFER')
        ? [`drawBuffers([${drawBuffersOf(twin.gl)}])`]
        : [],
  ],
  // After an empty list the getter names the first image, so the precaution below would not know that it is off.
  [/^drawBuffers\(\[\]\)/, (_, { refused }) => (refused ? [] : ['drawBuffers([NONE])'])],
  // A texture that a framebuffer holds is still sampled, though `getParameter` says that none is bound.
  [
    /^deleteTexture/,
    ({ gl, attached }, { line }) =>
      [...attached.values()].some((name) => line.endsWith(`(${name})`)) ? emptyUnits(gl) : [],
  ],
  // An upload of none of an image can leave the level as it was.
  [
    /^texImage2D/,
    (twin, { refused, line }) => {
      const [, call, ...sides] = /^(texImage2D\((?:[^,]+, ){3}([^,]+), ([^,]+), (?:[^,]+, ){3})\w+\(/.exec(line) ?? [];
      return isEmpty(twin, sides) && !refused ? [`${call}null)`] : [];
    },
  ],
  // So can a copy of none.
  [
    /^copyTexImage2D/,
    (twin, { refused, line }) => {
      const [target, level, , , , ...sides] = line.slice('copyTexImage2D('.length, -1).split(', ').slice(0, 7);
      return isEmpty(twin, sides) && !refused
        ? [`texImage2D(${target}, ${level}, RGBA, 0, 0, 0, RGBA, UNSIGNED_BYTE, null)`]
        : [];
    },
  ],
  // Vertices that ANGLE has converted outlive a `bufferData` that gives only a size.
  [
    /^bufferData\(ARRAY_BUFFER, \d+,/,
    ({ gl, pointedAt }, { refused }) =>
      !refused && pointedAt.has(gl.getParameter(gl.ARRAY_BUFFER_BINDING))
        ? [`bufferSubData(ARRAY_BUFFER, 0, new Uint8Array(${gl.getBufferParameter(gl.ARRAY_BUFFER, gl.BUFFER_SIZE)}))`]
        : [],
  ],
  // The GPU process keeps a deleted program in use until it is given another, and multi-draw calls run it.
  [
    /^useProgram/,
    (twin) => {
      const { gl, program: previous } = twin;
      twin.program = gl.getParameter(gl.CURRENT_PROGRAM);
      return previous && !twin.program && !gl.isProgram(previous) ? [DROP_PROGRAM] : [];
    },
  ],
  // The GPU process forgets a separate binding for reading.
  [
    /^getExtension/,
    (twin) => {
      const [read, draw] = ['READ', 'DRAW'].map((use) => twin.gl.getParameter(ENUMS[`${use}_FRAMEBUFFER_BINDING`]));
      return !twin.gl.readBuffer || read === draw
        ? []
        : [draw, read].map((framebuffer) => `bindFramebuffer(READ_FRAMEBUFFER, ${twin.describe(framebuffer)})`);
    },
  ],
  // A buffer that something else holds stays bound in the GPU process, though `getParameter` says that none is.
  [/^deleteBuffer/, ({ gl }) => [...staleTargets(gl), ...unbindRanges(gl, (get) => !get('BINDING') && get('SIZE'))]],
  [
    /^vertexAttribI?Pointer/,
    ({ gl, pointedAt, refusedPointers }, { refused, line }) => {
      if (refused) refusedPointers.add(line.split(/[(,]/)[1]);
      pointedAt.add(gl.getParameter(gl.ARRAY_BUFFER_BINDING));
      return [];
    },
  ],
  [
    /^bindTexture\(TEXTURE_3D/,
    ({ gl, volumes }) => {
      volumes.add(gl.getParameter(gl.TEXTURE_BINDING_3D));
      return [];
    },
  ],
  // The renderer binds the buffer to the plain target before the GPU process refuses the call.
  [
    /^bindBuffer(Base|Range)\((UNIFORM|TRANSFORM_FEEDBACK)_BUFFER,/,
    (_, { refused, line }) => (refused ? [`bindBuffer(${line.split(/[(,]/)[1]}, null)`] : []),
  ],
];

/** The same, for lines that must run before the call. */
const PRECAUTIONS = [
  // On deleting an image that it takes to be attached, the renderer detaches what really is, or raises the error again.
  [
    /^delete(Texture|Renderbuffer)/,
    (twin, { line }) =>
      twin.phantoms
        .filter(
          ({ image, target, framebuffer }) => line.endsWith(`(${image})`) && boundAt(twin, target) === framebuffer,
        )
        .map(({ target, point }) => detach(target, point)),
  ],
  // An image whose draw buffer is off is checked as if it were on, from when it is attached or any other context is
  // made, until `drawBuffers` is called again.
  [
    /^(clear(\(|Buffer)|(multiD|d)raw[AER])/,
    (twin) => (hasIdleImage(twin) ? [`drawBuffers([${drawBuffersOf(twin.gl)}])`] : []),
  ],
  // The renderer counts a refused pointer when it looks for a feedback buffer that has another use.
  [
    /^(buffer(Sub)?Data|copyBufferSubData)\(.*TRANSFORM_FEEDBACK_BUFFER/,
    (twin) => {
      const [feedback, array] = ['TRANSFORM_FEEDBACK', 'ARRAY'].map((use) =>
        twin.run(`getParameter(${use}_BUFFER_BINDING)`),
      );
      const isCounted = (index) =>
        twin.run(`getVertexAttrib(${index}, VERTEX_ATTRIB_ARRAY_BUFFER_BINDING)`) === feedback;
      return [...twin.refusedPointers]
        .filter((index) => feedback !== 'null' && isCounted(index))
        .flatMap((index) => [
          `bindBuffer(ARRAY_BUFFER, ${feedback})`,
          `vertexAttribPointer(${index}, 4, FLOAT, false, 0, 0)`,
          `bindBuffer(ARRAY_BUFFER, ${array})`,
        ]);
    },
  ],
  // A deleted buffer that a vertex array holds stays at its indexed points, and a whole one leaves no trace to ask for.
  [
    /^deleteBuffer/,
    ({ gl, pointedAt, variables }, { line }) => {
      const buffer = variables[line.slice('deleteBuffer('.length, -1)];
      return buffer && pointedAt.has(buffer) ? unbindRanges(gl, (get) => get('BINDING') === buffer) : [];
    },
  ],
];

const linesFrom = (rules) => (twin, line, circumstances) => {
  const mends = rules.filter(([calls]) => calls.test(line));
  if (!mends.length) return [];
  const lines = mends.flatMap(([, mend]) => mend(twin, { ...circumstances, line }));
  twin.takeErrors();
  return lines;
};

export const mendsBefore = linesFrom(PRECAUTIONS);
export const mendsAfter = linesFrom(MENDS);
