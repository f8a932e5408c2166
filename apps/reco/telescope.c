#include "apps/reco/telescope.h"

#include <math.h>

#define GEV_PER_TESLA_MM 0.299792458e-3 /* the momentum that bends to a radius of 1 mm in 1 T */

/* Highland's formula. Its logarithm is fitted from 1e-5 radiation lengths up, and held below. */
static double scatter_angle(const struct settings *settings)
{
    const double beta = settings->momentum / hypot(settings->momentum, settings->mass);
    const double lengths = settings->thickness / settings->radiation_length;
    const double strength = lengths * settings->charge * settings->charge / (beta * beta);
    return 0.0136 / settings->momentum * sqrt(strength) * (1 + 0.038 * log(fmax(strength, 1e-5)));
}

void telescope_init(struct telescope *telescope, const struct settings *settings)
{
    const double angle = scatter_angle(settings);
    *telescope = (struct telescope){
        .scatter = angle * angle,
        .curvature = -GEV_PER_TESLA_MM * settings->charge * settings->field / settings->momentum,
    };
}

void telescope_add(struct telescope *telescope, double x)
{
    struct plane *plane = &telescope->planes[telescope->plane_count++];
    const double gap = plane == telescope->planes ? 0 : x - plane[-1].x;
    const double angle = telescope->curvature * gap, half_sine = sin(angle / 2);
    *plane = (struct plane){x, 1, 0, gap, 0};
    if (angle != 0)
        *plane = (struct plane){x, cos(angle), sin(angle), gap * sin(angle) / angle,
                                gap * 2 * half_sine * half_sine / angle};
}
