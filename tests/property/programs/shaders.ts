/** Each uniform's type and name, its setter, and the numbers in one element. */
const uniforms = (text) =>
  text.split(',').map((row) => {
    const [type, name, setter, components] = row.trim().split(' ');
    return { type, name, setter, components: +components };
  });

const shader = (stage, declared, head, body, webgl2 = false) => {
  const list = declared ? uniforms(declared) : [];
  const declarations = list
    .map(({ type, name }) => `uniform highp ${type} ${name};`.replace(/highp (?=b)/, ''))
    .join('');
  const version = webgl2 ? '#version 300 es\\n' : '';
  return {
    stage,
    webgl2,
    uniforms: list,
    source: `'${version}precision highp float;${declarations}${head}void main(){${body}}'`,
  };
};

const VERTEX = 'VERTEX_SHADER';
const FRAGMENT = 'FRAGMENT_SHADER';
const PLACE = 'v=b*.5+.5;gl_PointSize=2.;gl_Position=vec4(a.xy,a.z*.5,1);';

export const SHADERS = [
  shader(VERTEX, '', 'attribute vec4 a,b;varying vec4 v;', PLACE),
  shader(
    VERTEX,
    'mat2 m2 Matrix2f 4, mat3 m3 Matrix3f 9, mat4 m4[2] Matrix4f 16, vec2 f2 2f 2',
    'attribute vec4 b,a;varying vec4 v;',
    `${PLACE}v+=(m4[0]+m4[1])*a;v.xyz+=m3*a.xyz;v.xy+=m2*f2;`,
  ),
  shader(FRAGMENT, 'vec4 f4 4f 4, float f1[3] 1f 1', 'varying vec4 v;', 'gl_FragColor=v+f4*(f1[0]+f1[1]-f1[2]);'),
  shader(
    FRAGMENT,
    'bool b1 1f 1, bvec2 b2 2i 2, int i1[2] 1i 1, ivec3 i3 3i 3, ivec4 i4 4i 4, vec3 f3 3f 3',
    'varying vec4 v;',
    'gl_FragColor=v+vec4(b1,b2,i1[0]+i1[1])*.2+vec4(i4)*.1+vec4(vec3(i3)*.1+f3,0);',
  ),
  shader(
    FRAGMENT,
    'sampler2D t[2] 1i 1',
    'varying vec4 v;',
    'gl_FragColor=texture2D(t[0],v.xy)+texture2D(t[1],v.zw)*.5;',
  ),
  shader(FRAGMENT, 'samplerCube t 1i 1', 'varying vec4 v;', 'gl_FragColor=textureCube(t,v.xyz-.5)+v*.2;'),
  shader(VERTEX, '', 'in vec4 a,b;out vec4 v,u;', `${PLACE}u=a;`, true),
  shader(
    VERTEX,
    `uint u1 1ui 1, uvec2 u2[2] 2ui 2, uvec3 u3 3ui 3, uvec4 u4 4ui 4, mat2x3 m23 Matrix2x3f 6, mat2x4 m24 Matrix2x4f 8,
     mat3x2 m32 Matrix3x2f 6, mat3x4 m34 Matrix3x4f 12, mat4x2 m42 Matrix4x2f 8, mat4x3 m43 Matrix4x3f 12`,
    'in vec4 a,b;out vec4 v,u;',
    `${PLACE}u=vec4(u4+uvec4(u3,u1)+uvec4(u2[0],u2[1]))+m24*(m32*(m23*(m42*(m34*(m43*a)))));v+=u*.1;`,
    true,
  ),
  shader(FRAGMENT, '', 'uniform A{vec4 x;};uniform B{vec4 y;};in vec4 v;out vec4 c;', 'c=v+x*y;', true),
  shader(
    FRAGMENT,
    'sampler3D t 1i 1',
    'in vec4 v;layout(location=0) out vec4 c[3];',
    'c[0]=texture(t,v.xyz)+v*.2;c[1]=v;c[2]=1.-v;',
    true,
  ),
  shader(FRAGMENT, 'sampler2DArray t 1i 1', 'in vec4 v;out vec4 c;', 'c=texture(t,v.xyz*2.)+v*.2;', true),
  shader(FRAGMENT, '', 'in vec4 v;out uvec4 c;', 'c=uvec4(abs(v)*99.);', true),
];

export const BROKEN = "'void main(){nonsense}'";
