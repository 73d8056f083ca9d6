// Writes each scene as a page of its own, for `npm start` and `gpu-vitals check`.
import { mkdirSync, writeFileSync } from 'node:fs';
import { BLANK } from '../support/server.ts';
import { bundleOf, engineScenes } from './scenes.ts';

const FOLDER = 'out/scenes';

mkdirSync(FOLDER, { recursive: true });
for (const { id } of engineScenes) {
  const [file, scene] = id.split('/');
  const page = `${FOLDER}/${file}-${scene}.html`;
  writeFileSync(`${FOLDER}/${file}.js`, await bundleOf(file));
  writeFileSync(
    page,
    `${BLANK}<script>history.replaceState(null, '', '?scene=${scene}')</script>
<script type="module" src="${file}.js"></script>
<script type="module">await sceneReady; scene?.steps?.resume();</script>`,
  );
  console.log(page);
}
