import browser from 'webextension-polyfill';

browser.devtools.panels.create('GPU Vitals', '/icons/32.png', '/extension/panel/panel.html');
