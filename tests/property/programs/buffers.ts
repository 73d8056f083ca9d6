/** Chromium can lose the context when a fence follows a write to a buffer for reading. */
const usage = (w) =>
  w.enum('STATIC_DRAW DYNAMIC_DRAW STREAM_DRAW', w.fences ? 'STATIC_COPY' : 'STATIC_READ DYNAMIC_COPY');

const anyTarget = (w) =>
  w.enum(
    'ARRAY_BUFFER ARRAY_BUFFER ELEMENT_ARRAY_BUFFER',
    'COPY_READ_BUFFER COPY_WRITE_BUFFER UNIFORM_BUFFER TRANSFORM_FEEDBACK_BUFFER',
  );

/** Binds a buffer that holds this kind of array, and is large enough for any draw or upload. */
export function bindBuffer(w, target, array = target === 'ELEMENT_ARRAY_BUFFER' ? 'indices' : 'f32') {
  const buffer = w.some('Buffer', (candidate) => candidate.array === array);
  w.call('bindBuffer', target, buffer);
  if (!buffer.array) w.call('bufferData', target, w.data(array, 320), usage(w));
  buffer.array = array;
  return buffer;
}

export function bindRange(w, target, index, array) {
  const buffer = bindBuffer(w, target, array);
  if (w.bool()) w.call('bindBufferBase', target, index, buffer);
  else w.call('bindBufferRange', target, index, buffer, w.pick([0, 256]), 512);
}

export function point(w, index) {
  bindBuffer(w, 'ARRAY_BUFFER');
  const type = w.chance(0.7) ? 'FLOAT' : w.enum('BYTE UNSIGNED_SHORT', 'INT HALF_FLOAT INT_2_10_10_10_REV');
  w.call('vertexAttribPointer', index, w.pick([2, 3, 4, 4]), type, w.bool(), w.pick([0, 16, 20]), w.pick([0, 0, 8]));
  w.call('enableVertexAttribArray', index);
}

function write(w, method, first, last) {
  const target = anyTarget(w);
  const { array } = bindBuffer(w, target);
  const length = method === 'bufferData' ? w.pick([200, 320, 400]) : w.pick([0, 3, 24, 320]);
  const data = w.data(array, length);
  const source = w.pick([data, data, `${data}.buffer`, `new DataView(${data}.buffer)`, `${data}.subarray(2)`]);
  const selection = w.webgl2 && w.chance(0.3) ? [w.int(0, 2), w.pick([0, length >> 1])] : [];
  w.call(method, target, ...first, source, ...last, ...selection);
}

export const bufferActions = [
  (w) => write(w, 'bufferData', [], [usage(w)]),
  (w) => write(w, 'bufferSubData', [w.pick([0, 0, 4, 16])], []),
  (w) => write(w, 'bufferSubData', [w.pick([0, 32])], []),
  (w) => w.call('bufferData', anyTarget(w), w.pick([800, 1280]), usage(w)),
  (w) => w.call('bindBuffer', anyTarget(w), w.bool() ? w.some('Buffer') : null),
  (w) => w.call('getBufferParameter', anyTarget(w), w.enum('BUFFER_SIZE BUFFER_USAGE')),
  (w) => w.delete('Buffer'),
  (w) => {
    if (!w.webgl2) return;
    const array = w.pick(['f32', 'f32', 'indices', 'captured']);
    for (const target of ['COPY_READ_BUFFER', 'COPY_WRITE_BUFFER']) bindBuffer(w, target, array);
    w.call(
      'copyBufferSubData',
      'COPY_READ_BUFFER',
      'COPY_WRITE_BUFFER',
      w.pick([0, 64]),
      w.pick([0, 32]),
      w.pick([32, 320]),
    );
  },
  (w) => w.webgl2 && w.read('u8(32, 0)', 'getBufferSubData', anyTarget(w), w.pick([0, 8]), 'into'),
  (w) => w.webgl2 && bindRange(w, 'UNIFORM_BUFFER', w.int(0, 2)),
];

export const vertexActions = [
  (w) => point(w, w.int(0, 3)),
  (w) => w.call(w.pick(['enableVertexAttribArray', 'disableVertexAttribArray']), w.int(0, 3)),
  (w) => {
    if (!w.webgl2) w.enable('OES_vertex_array_object');
    w.call('bindVertexArray', w.chance(0.7) ? w.some('VertexArray') : null);
  },
  (w) => w.delete(w.pick(['VertexArray', 'Buffer'])),
  (w) => bindBuffer(w, 'ELEMENT_ARRAY_BUFFER'),
  (w) => {
    if (!w.webgl2) w.enable('ANGLE_instanced_arrays');
    w.call('vertexAttribDivisor', w.int(0, 3), w.int(0, 2));
  },
  (w) => {
    const count = w.int(1, 4);
    if (w.bool()) w.call(`vertexAttrib${count}f`, w.int(0, 3), ...w.several(count, w.float));
    else w.call(`vertexAttrib${count}fv`, w.int(0, 3), w.data('f32', count));
  },
  (w) => {
    if (!w.webgl2) return;
    const [kind, array] = w.pick([
      ['i', 'i32'],
      ['ui', 'u32'],
    ]);
    if (w.chance(0.3)) w.call(`vertexAttribI4${kind}`, w.int(2, 3), 1, 2, -3, 4);
    else if (w.bool()) w.call(`vertexAttribI4${kind}v`, w.int(2, 3), w.data(array, 4));
    else w.call('vertexAttribIPointer', w.int(2, 3), w.int(1, 4), w.enum('BYTE UNSIGNED_INT'), 0, w.pick([0, 4]));
  },
  (w) => w.call('getVertexAttrib', w.int(0, 3), w.enum('VERTEX_ATTRIB_ARRAY_BUFFER_BINDING CURRENT_VERTEX_ATTRIB')),
];
