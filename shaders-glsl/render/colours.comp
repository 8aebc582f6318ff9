#version 460

#include "render/colours.glsl"
