/* The processors, resources and steps of the reconstruction chain. */
#ifndef KILN_APPS_RECO_STEPS_H
#define KILN_APPS_RECO_STEPS_H

#include "apps/reco/reco.h"

/* Declares on the open pipeline those that the settings' command needs. */
bool steps_declare(struct reco *reco);

#endif
