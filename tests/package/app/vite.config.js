export default { build: { rolldownOptions: { input: ['index.html', 'protected.html', 'entries.html'] } } };
