import { createGalaxy } from './galaxy.ts';

const canvas = document.getElementById('galaxy') as HTMLCanvasElement;
const choice = document.getElementById('handling') as HTMLSelectElement;
const status = document.getElementById('status') as HTMLElement;

// A listener cannot be taken off `device.lost`, so each choice loads the page anew.
const handling = new URLSearchParams(location.search).get('handling') ?? 'none';
choice.value = handling;
choice.addEventListener('change', () => location.assign(`?handling=${choice.value}`));

let draw: ((seconds: number) => void) | undefined;

async function start(withNebula: boolean): Promise<void> {
  const adapter = await navigator.gpu?.requestAdapter();
  status.textContent = adapter ? '' : 'This browser gives no WebGPU adapter.';
  if (!adapter) return;
  const device = await adapter.requestDevice();
  if (handling !== 'none') {
    void device.lost.then(({ reason }) => {
      draw = undefined;
      if (reason !== 'destroyed') return start(handling === 'full');
    });
  }
  draw = createGalaxy(device, canvas.getContext('webgpu') as GPUCanvasContext, withNebula);
}

requestAnimationFrame(function frame(time) {
  const scale = Math.min(devicePixelRatio, 2);
  const [width, height] = [innerWidth, innerHeight].map((length) => Math.round(length * scale));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  draw?.(time / 1000);
  requestAnimationFrame(frame);
});

void start(true);
