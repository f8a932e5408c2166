/* COUNT tracks on ORDER planes, by kiln-reco's own code with its few macros made plain C. The
 * doubles are the planes, and then the scatter and the cut. */
#include "twin.h"

#include <math.h>

#include "../../kernels-src/reco/records.h"

#define PLANE_DOUBLES ((int)(sizeof(struct plane) / sizeof(double)))

#define kiln_context __attribute__((unused)) const struct call *const
#define kiln call
#define KILN_FOR_THREADS(i, n) for (int64_t i = 0; (i) < (n); (i)++)
#define KILN_PARAM(name) PARAM_##name
#define PARAM_plane_count ORDER
#define PARAM_planes ((const struct plane *)&DOUBLE(0))
#define PARAM_scatter DOUBLE(ORDER *PLANE_DOUBLES)

#include "../../kernels-src/reco/matrix.h"

#include "../../kernels-src/reco/kalman.h"

#include "../../kernels-src/reco/fit.h"

/* Inlined, it would lose what `restrict` says, and its loops would stay scalar. */
__attribute__((noinline)) static void fit_tile(const struct call *call, int64_t tile,
                                               const struct hit_tile *restrict hits,
                                               struct state_tile *restrict states,
                                               struct quality_tile *restrict quality)
{
    struct running_tile running;
    _Alignas(64) struct kink_tile kinks[MAX_PLANES];
    const double max_chi2 = DOUBLE(ORDER * PLANE_DOUBLES + 1);
    const int64_t at = tile * ORDER;
    tile_filter(call, hits + at, kinks, &running);
    tile_smooth(call, hits + at, kinks, &running, states + at);
    for (int lane = 0; lane < TILE; lane++)
        quality_store(running.chi2[lane], (int32_t)running.hits[lane], max_chi2, &quality[tile],
                      lane);
}

TWIN(static, COUNT / TILE, fit_tile(call, i, BUFFER(1), BUFFER(3), BUFFER(4)))
