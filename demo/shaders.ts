const header = (name: string) => `#version 300 es
#define SHADER_NAME ${name}
precision highp float;
`;

const NOISE = `
float hash(vec3 p) {
  p = fract(p * 0.1031);
  p += dot(p, p.zyx + 31.32);
  return fract((p.x + p.y) * p.z);
}`;

/** The planet has radius 1 and is seen from straight ahead; TILT takes its own axes to the screen's. */
const SPACE = `
uniform vec2 uView;
uniform float uTime;
const vec2 CENTRE = vec2(0.45, -0.1);
const vec3 SUN = normalize(vec3(-0.8, 0.4, 0.5));
const mat3 TILT = mat3(0.955, 0.296, 0, -0.296, 0.955, 0, 0, 0, 1) * mat3(1, 0, 0, 0, 0.955, 0.296, 0, -0.296, 0.955);`;

const fullScreen = (name: string) => `${header(name)}
out vec2 vPlace;
void main() {
  vPlace = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
  gl_Position = vec4(vPlace, 0, 1);
}`;

export interface Sources {
  vertex: string;
  fragment: string;
}

export const CLOUDS: Sources = {
  vertex: fullScreen('Clouds'),
  fragment: `${header('Clouds')}${NOISE}
in vec2 vPlace;
out vec4 colour;
float noise(vec3 p) {
  vec3 cell = floor(p), t = smoothstep(0.0, 1.0, fract(p));
  vec2 step = vec2(0, 1);
  vec4 low = vec4(hash(cell), hash(cell + step.xyx), hash(cell + step.xxy), hash(cell + step.xyy));
  vec4 high = vec4(hash(cell + step.yxx), hash(cell + step.yyx), hash(cell + step.yxy), hash(cell + 1.0));
  vec4 along = mix(low, high, t.x);
  return mix(mix(along.x, along.y, t.y), mix(along.z, along.w, t.y), t.z);
}
void main() {
  vec3 p = vec3(cos(vPlace.x * 3.14159), vPlace.y * 3.5, sin(vPlace.x * 3.14159)) + 9.0;
  float swirl = noise(p * 2.5) + 0.5 * noise(p * 6.0) + 0.25 * noise(p * 14.0);
  float latitude = vPlace.y * 9.0 + swirl * 0.7 + 20.0;
  vec3 band = mix(vec3(0.72, 0.3, 0.16), vec3(1, 0.88, 0.68), noise(vec3(latitude * 1.7)));
  colour = vec4(mix(band, vec3(0.2, 0.45, 0.62), smoothstep(0.6, 1.0, noise(vec3(latitude * 0.6 + 3.0)))), 1);
}`,
};

export const PLANET: Sources = {
  vertex: fullScreen('Planet'),
  fragment: `${header('Planet')}${NOISE}${SPACE}
uniform sampler2D uClouds;
in vec2 vPlace;
out vec4 colour;
void main() {
  vec2 at = vPlace * uView - CENTRE;
  float reach = length(at);
  float star = pow(hash(vec3(gl_FragCoord.xy, 7)), 900.0);
  vec3 glow = vec3(0.25, 0.4, 0.9) * exp(-9.0 * abs(reach - 1.0)) * (0.3 + 0.3 * dot(at / max(reach, 0.01), SUN.xy));
  vec3 sky = vec3(0.02, 0.025, 0.06) + vec3(0.09, 0.04, 0.16) * exp(-0.5 * reach) + star * 0.8;

  vec3 normal = vec3(at, sqrt(max(0.0, 1.0 - reach * reach)));
  vec3 own = normalize(normal * TILT);
  vec2 map = vec2(atan(own.x, own.z) / 6.28318 - uTime * 0.015, asin(own.y) / 3.14159 + 0.5);
  vec3 surface = texture(uClouds, map).rgb * (0.05 + smoothstep(-0.15, 0.9, dot(normal, SUN)));
  colour = vec4(mix(surface, sky, smoothstep(0.994, 1.0, reach)) + glow, 1);
}`,
};

export const RINGS: Sources = {
  vertex: `${header('Rings')}${SPACE}
uniform float uGrainSize;
layout(location = 0) in vec3 aOrbit; // radius, phase, brightness
out vec3 vLight;
void main() {
  float angle = aOrbit.y + uTime * 0.25 * pow(aOrbit.x, -1.5);
  vec3 at = TILT * vec3(sin(angle), 0, cos(angle)) * aOrbit.x;
  float shadow = dot(at, SUN) < 0.0 ? smoothstep(0.92, 1.04, length(cross(at, SUN))) : 1.0;
  float behindPlanet = float(at.z < 0.0 && length(at.xy) < 1.0);
  vec3 tint = mix(vec3(1, 0.75, 0.5), vec3(0.55, 0.75, 1), smoothstep(1.4, 2.3, aOrbit.x));
  vLight = tint * aOrbit.z * (0.1 + 0.9 * shadow) * (1.0 - behindPlanet);
  gl_PointSize = uGrainSize;
  gl_Position = vec4((at.xy + CENTRE) / uView, 0, 1);
}`,
  fragment: `${header('Rings')}
in vec3 vLight;
out vec4 colour;
void main() {
  colour = vec4(vLight * (1.0 - smoothstep(0.0, 0.55, distance(gl_PointCoord, vec2(0.5)))), 0);
}`,
};
