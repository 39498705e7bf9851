// The texture and surface functions. They are declared so that a file's other kernels compile.
#pragma once

#include "unsupported.hpp"

#define HIPTUNE_TEXTURE(name)                         \
  template <class Texel = float4, class... Arguments> \
  Texel name(const Arguments&...) {                   \
    hiptune_cpu_lacks_textures();                     \
  }
#define HIPTUNE_TEXTURES(shape)     \
  HIPTUNE_TEXTURE(tex##shape)       \
  HIPTUNE_TEXTURE(tex##shape##Lod)  \
  HIPTUNE_TEXTURE(tex##shape##Grad) \
  HIPTUNE_TEXTURE(surf##shape##read) HIPTUNE_TEXTURE(surf##shape##write)
HIPTUNE_TEXTURES(1D)
HIPTUNE_TEXTURES(2D)
HIPTUNE_TEXTURES(3D)
HIPTUNE_TEXTURES(1DLayered)
HIPTUNE_TEXTURES(2DLayered)
HIPTUNE_TEXTURES(Cubemap)
HIPTUNE_TEXTURES(CubemapLayered)
HIPTUNE_TEXTURE(tex1Dfetch)
HIPTUNE_TEXTURE(tex2Dgather)
#undef HIPTUNE_TEXTURES
#undef HIPTUNE_TEXTURE
