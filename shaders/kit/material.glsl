// Stands in for scene/material.glsl in the porting kit. An engine has its own alpha test.

#define clip_leaves() /* Discard here whatever your shadow pass clips */
