#version 410 core
#ifdef VULKAN
#extension GL_ARB_shading_language_420pack : require
#define BINDING(number) layout(binding = number)
#define VERTEX_NUMBER gl_VertexIndex
#else
#define BINDING(number)
#define VERTEX_NUMBER gl_VertexID
#endif
