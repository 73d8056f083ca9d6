import { render } from 'preact';
import { createPanelClient } from '../client/index.ts';
import { App } from './app.tsx';
import { createDevtoolsHost } from './devtools-host.ts';
import { createStore } from './store.ts';

render(<App store={createStore(createPanelClient(), createDevtoolsHost())} />, document.body);
