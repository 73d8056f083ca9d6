import { render } from 'preact';
import { createPanelClient } from '../client/index.ts';
import { App } from './app.tsx';
import { createDevtoolsHost } from './devtools-host.ts';
import { keepFocus } from './focus.ts';
import { claimShortcuts } from './keyboard.ts';
import { createStore } from './store.ts';

// Or the browser may drop history when space is short. The `unlimitedStorage` permission spares the user a prompt.
navigator.storage.persist().catch(() => {});

claimShortcuts(document.body);
keepFocus(document.body);
render(<App store={createStore(createPanelClient(), createDevtoolsHost())} />, document.body);
