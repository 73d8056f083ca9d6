import { StreamLanguage } from '@codemirror/language';
import { type Rule, simpleMode } from '@codemirror/legacy-modes/mode/simple-mode';

/** Matches a whole word that is one of these patterns, which spaces separate. */
const oneOf = (patterns: string) => new RegExp(`(?:${patterns.trim().split(/\s+/).join('|')})\\b`);

interface Vocabulary {
  directive: RegExp;
  keywords: string;
  types: string;
  builtIns: string;
  commentsNest: boolean;
}

function define(name: string, { directive, keywords, types, builtIns, commentsNest }: Vocabulary) {
  const openComment: Rule = { regex: /\/\*/, token: 'comment', push: 'comment' };
  return StreamLanguage.define(
    simpleMode({
      start: [
        { regex: /\/\/.*/, token: 'comment' },
        openComment,
        { regex: directive, token: 'meta' },
        { regex: oneOf(keywords), token: 'keyword' },
        { regex: oneOf(types), token: 'typeName' },
        { regex: oneOf(builtIns), token: 'atom' },
        { regex: /(?:0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)[fhiu]?/i, token: 'number' },
        // Any other name is taken whole, so that a keyword inside it is not coloured.
        { regex: /\w+/ },
        { regex: /[{(]/, indent: true },
        { regex: /[})]/, dedent: true },
      ],
      comment: [
        { regex: /\*\//, token: 'comment', pop: true },
        ...(commentsNest ? [openComment] : []),
        { regex: /[^*/]+|./, token: 'comment' },
      ],
      languageData: {
        name,
        commentTokens: { line: '//', block: { open: '/*', close: '*/' } },
        indentOnInput: /^\s*}$/,
        dontIndentStates: ['comment'],
      },
    }),
  );
}

const GLSL = define('glsl', {
  directive: /#\s*\w+/,
  keywords: `attribute break case centroid const continue default discard do else false flat for highp if in inout
    invariant layout lowp mediump out precision return smooth struct switch true uniform varying while`,
  types: 'void bool u?int float [biu]?vec[234] mat[234](?:x[234])? [iu]?sampler(?:2D|3D|Cube)\\w*',
  builtIns: 'gl_\\w+',
  commentsNest: false,
});

const WGSL = define('wgsl', {
  directive: /@\s*\w+/,
  keywords: `alias break case const const_assert continue continuing default diagnostic discard else enable false fn
    for if let loop override requires return struct switch true var while`,
  types: `bool f16 f32 i32 u32 vec[234][fhiu]? mat[234]x[234][fh]? array atomic ptr sampler(?:_comparison)?
    texture_(?:[123]d|cube|depth|external|multisampled|storage)\\w*`,
  builtIns: 'function private workgroup uniform storage read write read_write',
  commentsNest: true,
});

export const COMMENTS = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g;

/** Only WGSL declares a function with `fn`. */
export const languageOf = (source: string) => (/\bfn\s+\w+\s*\(/.test(source.replace(COMMENTS, ' ')) ? WGSL : GLSL);
