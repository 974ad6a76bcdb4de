from shadows.gpu.passes import Format, Pass, Target, reading
from shadows.techniques.technique import VISIBILITY, Technique, receiver_pass

TAP = Target("tap", Format.SINGLE)
MEAN = Target("mean", Format.SINGLE, smooth=True, history=True)


class Patient(Technique):
    def __init__(self, settings):
        size = settings.surface_size
        self.camera_passes = [
            receiver_pass(settings, "tap", TAP, "tap.glsl", DENOISE=0),
            Pass("gather", size, (MEAN,), "gather.glsl", reads=reading(TAP, MEAN)),
            Pass("copy", size, (VISIBILITY,), "copy.glsl", reads=reading(MEAN)),
        ]
