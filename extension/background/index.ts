import browser, { type Runtime } from 'webextension-polyfill';
import { type FromPanel, type Outcome, PANEL_PORT, RELAY_PORT, type Request } from '../messages.ts';
import { BackupCollector } from './backups.ts';
import { answer } from './requests.ts';
import { updateSites } from './settings.ts';
import { Tab } from './tab.ts';

const tabs = new Map<number, Tab>();
const backups = new BackupCollector((sessionId, json) => {
  for (const tab of tabs.values()) tab.announce(sessionId, json);
});

function tabOf(id: number): Tab {
  const tab = tabs.get(id) ?? new Tab(id);
  tabs.set(id, tab);
  return tab;
}

/** Whatever runs in a web page, our relay included, may neither change settings nor follow a tab. */
const isOwnPage = (sender?: Runtime.MessageSender) => sender?.url?.startsWith(browser.runtime.getURL('')) === true;

browser.runtime.onConnect.addListener((port) => {
  const tabId = port.sender?.tab?.id;
  if (port.name === RELAY_PORT && tabId !== undefined) backups.skipUntil(port, tabOf(tabId).addRelay(port));
  else if (port.name === PANEL_PORT && isOwnPage(port.sender)) {
    port.onMessage.addListener((received) => {
      const message = received as FromPanel;
      if (message.type === 'attach') tabOf(message.tabId).addPanel(port);
    });
  } else port.disconnect();
});

browser.runtime.onMessage.addListener(
  (request: unknown, sender: Runtime.MessageSender, respond: (outcome: Outcome) => void): true => {
    if (!isOwnPage(sender)) {
      respond({ error: 'Refused.' });
      return true;
    }
    const asked = request as Request;
    if (asked.type === 'command') tabOf(asked.tabId).noteCommand(asked.command);
    answer(asked).then(respond, (error) => respond({ error: error.message }));
    return true;
  },
);

browser.tabs.onRemoved.addListener((id) => {
  tabs.delete(id);
  browser.storage.session.remove(`${id}`);
});

// An update removes the registered scripts, and in some browsers so does a restart.
for (const event of [browser.runtime.onInstalled, browser.runtime.onStartup, browser.permissions.onRemoved]) {
  event.addListener(() => updateSites());
}
