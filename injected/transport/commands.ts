import { timing } from '../../renderer-core/platform/timing.ts';
import type { FullLayer } from '../tools/layer.ts';
import { callLayer } from '../workers/route.ts';
import { armAfterReload, armIfMissed, reloadFrame } from './faults-at-start.ts';
import type { Command } from './protocol.ts';

const OUTLINE = { outline: '3px solid #1a73e8', outlineOffset: '-3px', filter: 'contrast(0.7) brightness(1.2)' };
/** So that it ends even if DevTools is closed meanwhile. */
const HIGHLIGHT_MS = 30_000;

let highlight: Animation | undefined;

export function runCommand(layer: FullLayer, command: Command): unknown {
  switch (command.name) {
    case 'simulateGpuSwitch':
      // The verdicts travel as events, so only a refusal is worth waiting for.
      return Promise.race([
        layer.simulateGpuSwitch(command.options),
        new Promise<void>((resolve) => timing.setTimeout(resolve)),
      ]).then(() => {});
    case 'stopGpuSwitch':
      return layer.stopGpuSwitch();
    case 'setFaults':
      return layer.setFaults(command.faults);
    case 'armAfterReload':
      return armAfterReload(layer, command.faults, command.sites);
    case 'armIfMissed':
      return armIfMissed(layer, command.faults);
    case 'reloadFrame':
      return command.realm === layer.realm && reloadFrame(command.faults, command.sites);
    case 'uniforms':
      return callLayer(layer, 'uniforms', command.contextId, command.programId);
    case 'editProgram':
      return callLayer(layer, 'editProgram', command.contextId, command.programId, command.sources);
    case 'highlight': {
      highlight?.cancel();
      const canvas = command.canvasOf && layer.canvasOf(command.canvasOf);
      // An animation changes no attribute, and needs nothing of the page's CSP.
      highlight = canvas instanceof Element ? canvas.animate([OUTLINE, OUTLINE], HIGHLIGHT_MS) : undefined;
    }
  }
}
