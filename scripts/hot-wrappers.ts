import { type Plugin, parseAst } from 'vite';
import { CALLS } from '../renderer-core/webgl/calls/table.ts';
import { countOf } from '../renderer-core/webgl/calls/tiers.ts';

/** Engines call these hundreds of times in a frame, so each gets a wrapper of its own. */
const HOT =
  `activeTexture bindBuffer bindBufferBase bindBufferRange bindFramebuffer bindSampler bindTexture bindVertexArray blendFunc
  blendFuncSeparate bufferSubData colorMask depthFunc depthMask disable disableVertexAttribArray drawArrays
  drawArraysInstanced drawElements drawElementsInstanced enable enableVertexAttribArray frontFace scissor texParameteri
  uniform1f uniform1i uniform2f uniform2fv uniform3f uniform3fv uniform4f uniform4fv uniformMatrix3fv uniformMatrix4fv
  useProgram vertexAttribDivisor vertexAttribPointer viewport`.split(/\s+/);

/** Fills `ownMakers` in renderer-core/webgl/calls/tiers.ts, which says why, from the tiers of the call table. */
export const hotWrappers: Plugin = {
  name: 'hot-wrappers',
  enforce: 'pre',
  transform(source, id) {
    if (!id.endsWith('webgl/calls/tiers.ts')) return;
    const constants = parseAst(source, { lang: 'ts' }).body.flatMap((node) =>
      node.type === 'VariableDeclaration' ? node.declarations : [],
    );
    const initialiserOf = (name: string | undefined) => {
      const value = constants.find(({ id }) => id.type === 'Identifier' && id.name === name)?.init;
      return value ?? this.error(`tiers.ts has no constant ${name}.`);
    };
    const rows = HOT.map((method) => {
      const { start, end } = initialiserOf(CALLS[method].tier);
      const maker = source
        .slice(start, end)
        .replace('const count = countOf(call);', '')
        .replace(/\bcount\b/g, `${countOf(CALLS[method])}`);
      return `${method}: [${maker}, ${maker}]`;
    });
    const { start, end } = initialiserOf('ownMakers');
    return `${source.slice(0, start)}{${rows.join(',\n')}}${source.slice(end)}`;
  },
};
