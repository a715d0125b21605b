// Chooses what the sign of a distance means.
#ifndef CLI_DISTANCE_SIGN_H
#define CLI_DISTANCE_SIGN_H

#include "scene.h"

typedef enum sign_request { SIGN_AUTO, SIGN_WINDING, SIGN_SIDE } sign_request;

// Says on standard error which sign it is, and why.
bool sign_choose(const mesh_scene *scene, sign_request request, bxw_sign *sign);

// "winding", "side" or "none".
const char *sign_word(bxw_sign sign);

#endif
