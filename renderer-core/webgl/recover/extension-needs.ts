import * as GL from '../gl/constants.ts';
import { type Condition, FORMATS, type Format, isDepthOrStencil, unsizedFormat } from '../gl/formats.ts';
import { DEPTH_SLOT, type Framebuffer, framebuffersOf, surfaceAt } from '../shadow/framebuffers.ts';
import { type Program, programsOf } from '../shadow/programs.ts';
import type { Query } from '../shadow/queries.ts';
import type { Renderbuffer } from '../shadow/renderbuffers.ts';
import { type Resource, resourceOf } from '../shadow/resource.ts';
import { type Sampler, samplersOf } from '../shadow/samplers.ts';
import type { ShaderObject } from '../shadow/shaders.ts';
import { isOn } from '../shadow/state.ts';
import { boundTexture, TEXTURE_TARGETS, type Texture, unitsOf } from '../shadow/textures.ts';
import { type Call, isOneOf } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { extensionsOf, hasExtension } from '../track/extensions.ts';

// The uses of an extension that involve none of its methods or constants. Each function names an extension that the
// present GPU lacks and that something needs, or gives undefined.

type Need = string | undefined;

/** Another extension may meet the same condition: two of them make half floats renderable. */
function lacking(context: Context, condition: Condition | undefined): Need {
  if (typeof condition !== 'string' || hasExtension(context, condition)) return;
  return extensionsOf(context).watch?.absent.find((name) => RegExp(condition, 'i').test(name));
}

function first<T>(items: Iterable<T>, need: (item: T) => Need): Need {
  for (const item of items) {
    const name = need(item);
    if (name) return name;
  }
}

const isFloat32 = (format: Format): boolean => format.types[0] === GL.FLOAT && !isDepthOrStencil(format);

function toRenderTo(context: Context, format: Format | undefined): Need {
  if (!format) return;
  if (isFloat32(format)) return lacking(context, 'color_buffer_float');
  return lacking(context, format.types[0] === GL.HALF_FLOAT_OES ? 'color_buffer_half_float' : format.renderable);
}

function toFilter(context: Context, texture: Texture | null): Need {
  const format = texture?.levels.find(Boolean)?.format;
  if (format && isFloat32(format)) return lacking(context, 'texture_float_linear');
  if (format?.types[0] === GL.HALF_FLOAT_OES) return lacking(context, 'half_float_linear');
}

const toGenerateMipmaps = (context: Context, texture: Texture | null): Need =>
  toFilter(context, texture) ??
  (context.webgl2 ? toRenderTo(context, texture?.levels.find(Boolean)?.format) : undefined);

/** GLSL has its own prefix for an extension, and may leave out the start of its name. */
function toCompile(context: Context, text: string | null | undefined): Need {
  return first(text?.match(/\bGL_[A-Z]+_\w+/g) ?? [], (macro) =>
    lacking(context, `${macro.replace(/^GL_[A-Z]+/, '')}$`),
  );
}

function colorFormats(context: Context, framebuffer: Framebuffer | null): Format[] {
  const colors = framebuffer?.attachments.slice(0, DEPTH_SLOT) ?? [];
  return colors.flatMap((_, slot) => surfaceAt(context, framebuffer, slot)?.format ?? []);
}

const toComplete = (context: Context, framebuffer: Framebuffer | null): Need =>
  first(colorFormats(context, framebuffer), (format) => toRenderTo(context, format));

/** Both filters are linear until the page says otherwise. */
function isLinear({ parameters }: Texture | Sampler): boolean {
  const min = parameters.get(GL.TEXTURE_MIN_FILTER);
  return (
    parameters.get(GL.TEXTURE_MAG_FILTER) !== GL.NEAREST || (min !== GL.NEAREST && min !== GL.NEAREST_MIPMAP_NEAREST)
  );
}

/** What a draw with the present bindings needs. */
export function neededByDraw(context: Context): Need {
  const { drawFramebuffer } = framebuffersOf(context);
  const program = programsOf(context).current;
  const { textures } = unitsOf(context);
  const samplers = samplersOf(context);
  const blendsFloats = isOn(context, GL.BLEND) && colorFormats(context, drawFramebuffer).some(isFloat32);
  return (
    toComplete(context, drawFramebuffer) ??
    lacking(context, blendsFloats && 'float_blend') ??
    first(program?.link?.samplers ?? [], ({ values, type }) =>
      first(values, (unit) => {
        const texture = textures[unit * 4 + TEXTURE_TARGETS.indexOf(type.target)];
        return texture && isLinear(samplers[unit] ?? texture) ? toFilter(context, texture) : undefined;
      }),
    )
  );
}

const NEEDS: [calls: string[], need: (context: Context, args: number[]) => Need][] = [
  [['draw'], neededByDraw],
  [
    ['drawElements', 'drawElementsInstanced'],
    (context, args) => lacking(context, args[2] === GL.UNSIGNED_INT && 'index_uint'),
  ],
  [
    ['multiDrawElements', 'multiDrawElementsInstanced'],
    (context, args) => lacking(context, args[3] === GL.UNSIGNED_INT && 'index_uint'),
  ],
  [['clear', 'checkFramebufferStatus'], (context) => toComplete(context, framebuffersOf(context).drawFramebuffer)],
  [
    [
      'readPixels',
      'copyTexImage2D',
      'copyTexSubImage2D',
      'copyTexSubImage3D',
      'blitFramebuffer',
      'checkFramebufferStatus',
    ],
    (context) => toComplete(context, framebuffersOf(context).readFramebuffer),
  ],
  [
    ['texImage2D'],
    (context, args) => lacking(context, unsizedFormat(args[2], args[args.length > 6 ? 7 : 4])?.available),
  ],
  [
    ['renderbufferStorage', 'drawingBufferStorage'],
    (context, args) => toRenderTo(context, FORMATS.get(args[args.length - 3])),
  ],
  [['renderbufferStorageMultisample'], (context, args) => toRenderTo(context, FORMATS.get(args[2]))],
  [['getInternalformatParameter'], (context, args) => toRenderTo(context, FORMATS.get(args[1]))],
  [['framebufferTexture2D'], (context, args) => lacking(context, args[4] > 0 && 'fbo_render_mipmap')],
  [['generateMipmap'], (context, [target]) => toGenerateMipmaps(context, boundTexture(context, target))],
  [
    ['compileShader'],
    (context, [shader]) => toCompile(context, (resourceOf(shader) as ShaderObject | undefined)?.source),
  ],
];

export const neededByCall = (context: Context, call: Call, args: unknown[]): Need =>
  first(NEEDS, ([calls, need]) => (isOneOf(call, calls) ? need(context, args as number[]) : undefined));

/** What it takes to make a resource again. `byEnum` names the absent extension that a constant belongs to. */
export function neededByResource(resource: Resource, byEnum: (value: number) => Need): Need[] {
  const { context } = resource;
  const ofParameters = ({ parameters }: Texture | Sampler): Need[] => [...parameters].flat().map(byEnum);
  const ofFormat = (format: Format): Need => byEnum(format.internal) ?? lacking(context, format.available);
  switch (resource.kind) {
    case 'texture': {
      const texture = resource as Texture;
      const formats = texture.levels.flatMap(({ format }) => ofFormat(format));
      return [...formats, ...ofParameters(texture), texture.mipmaps ? toGenerateMipmaps(context, texture) : undefined];
    }
    case 'sampler':
      return ofParameters(resource as Sampler);
    case 'renderbuffer': {
      const format = (resource as Renderbuffer).surface?.format;
      return format ? [ofFormat(format), toRenderTo(context, format)] : [];
    }
    case 'framebuffer': {
      const points = (resource as Framebuffer).attachments.flatMap(({ image, level }, slot) =>
        image
          ? [
              slot < DEPTH_SLOT ? byEnum(GL.COLOR_ATTACHMENT0 + slot) : undefined,
              lacking(context, level > 0 && 'fbo_render_mipmap'),
            ]
          : [],
      );
      return [...points, toComplete(context, resource as Framebuffer)];
    }
    case 'shader':
      return [toCompile(context, (resource as ShaderObject).compiled)];
    case 'program':
      return (resource as Program).link?.running.shaders.map(({ text }) => toCompile(context, text)) ?? [];
    case 'query':
      return [byEnum((resource as Query).target)];
    default:
      return [];
  }
}
