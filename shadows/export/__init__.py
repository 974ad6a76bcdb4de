"""The porting kit: `jfa-sweep` as stand-alone shaders, made from those of the product."""
