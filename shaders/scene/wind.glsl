// How far the wind carries a point of a plant, in metres. At strength 1 that stays below
// WIND_REACH of instances.py. Frequencies are multiples of 0.01, so that time may wrap.

vec3 wind(vec3 above_foot, float strength, float phase, float time) {
#if WINDY
    float gust = 0.6 * sin(0.9 * time - phase) + 0.4 * sin(1.73 * time - 2.0 * phase);
    float height = clamp(above_foot.y, 0.0, 10.0);
    vec3 push = vec3(0.9, 0.0, 0.44) * gust * 0.002 * height * height;  // trunks bend
#if CLIPPED
    vec3 ripple = 2.1 * above_foot.yzx + 1.3 * above_foot.zxy + phase;
    vec3 flutter = sin(vec3(2.9, 3.7, 2.3) * time + ripple);
    push += flutter * (0.75 + 0.25 * gust) * 0.04 * min(2.0 * height, 1.0);
#endif
    return strength * push;
#else
    return vec3(0.0);
#endif
}
