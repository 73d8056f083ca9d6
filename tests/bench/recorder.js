// Runs after the tool and before the scene. The engine gets a proxy, so the prototypes stay as the tool left them.
{
  let recording = null;

  const copyOf = (value) => (ArrayBuffer.isView(value) || Array.isArray(value) ? value.slice() : value);

  const recorded = (gl) =>
    new Proxy(gl, {
      set: (_, name, value) => Reflect.set(gl, name, value),
      get(_, name) {
        if (typeof gl[name] !== 'function' || name === 'constructor') return gl[name];
        return (...args) => {
          recording?.push({ gl, name, args: args.map(copyOf) });
          return gl[name](...args);
        };
      },
    });

  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (type, ...rest) {
    const context = getContext.call(this, type, ...rest);
    return context && type === 'webgl2' ? recorded(context) : context;
  };

  /** A loop with one call site for each method, as an engine has. Straight code of this length is never optimised. */
  function compile(calls) {
    const shapeOf = ({ name, args }) => `gl.${name}(${args.map(() => 'list[at++]')})`;
    const shapes = [...new Set(calls.map(shapeOf))];
    const cases = shapes.map((shape, index) => `case ${index}: ${shape}; break;`).join('\n');
    const play = new Function('gl', 'list', `for (let at = 0; at < list.length; ) switch (list[at++]) { ${cases} }`);
    const list = calls.flatMap((call) => [shapes.indexOf(shapeOf(call)), ...call.args]);
    return () => play(calls[0].gl, list);
  }

  /** Makes `scene.draw` replay the calls of one steady frame, without the engine's own work. */
  window.recordScene = async () => {
    for (let frame = 0; frame < 30; frame++) {
      await new Promise(requestAnimationFrame);
      recording = [];
      scene.draw();
    }
    const calls = recording;
    recording = null;
    if (!calls.some(({ name }) => /^draw(Arrays|Elements)/.test(name))) throw new Error('The frame draws nothing.');
    const made = calls.find(({ name }) => /^(create|delete)/.test(name));
    if (made) throw new Error(`A frame that calls ${made.name} cannot be replayed.`);
    window.scene = { draw: compile(calls), calls: calls.length, names: calls.map(({ name }) => name) };
  };
}
