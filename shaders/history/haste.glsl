// The lit picture's alpha says how fast each pixel changes, or that it shows a lamp's body.

const float MOST_SPEED = 0.9, SLIDING_BODY = 0.95, STILL_BODY = 1.0;

bool shows_body(float alpha) {
    return alpha > 0.5 * (MOST_SPEED + SLIDING_BODY);
}

float speed_in(float alpha) {
    return alpha > 0.5 * (SLIDING_BODY + STILL_BODY) ? 0.0 : alpha;
}
