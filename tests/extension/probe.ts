// What tests run inside the extension's own pages: the real client and store, without the panel's views.
export { createPanelClient } from '../../extension/client/index.ts';
export { HistoryStore } from '../../extension/history/store.ts';
