#include "apps/reco/flags.h"
#include "kernels-src/reco/records.h"

#include <stdio.h>
#include <string.h>

enum {
    CLUSTERS = COMMAND_CLUSTERS,
    TRACKS = COMMAND_TRACKS,
    DEMO = COMMAND_DEMO,
    ALL = CLUSTERS | TRACKS | DEMO
};

#define WHOLE(member, help, least, most)                                                           \
    FLAG_WHOLE, help, offsetof(struct settings, member), least, most
#define REAL(member, help, least, most)                                                            \
    FLAG_REAL, help, offsetof(struct settings, member), least, most
#define OTHER(kind, help) kind, help, 0, 0, 0

/* clang-format off */
const struct flag flags[MAX_FLAGS] = {
    {"events", "N", "10000", DEMO, WHOLE(events, "events to simulate", 1, 1e12)},
    {"seed", "N", "1", DEMO, WHOLE(seed, "picks the events", 0, UINT32_MAX)},
    {"tracks", "N", "8", DEMO, WHOLE(tracks, "particles in an event, up to 256", 1, MAX_TRACKS)},
    {"noise", "N", "2", DEMO, WHOLE(noise, "noisy pixels in a frame, up to 1024", 0, 1024)},
    {"planes", "N", "9", DEMO, WHOLE(planes, "planes in the telescope", 3, MAX_PLANES)},
    {"spacing", "MM", "20", DEMO, REAL(spacing, "the distance between planes", 0.01, 1e4)},
    {"pitch", "MM", "0.055", DEMO, REAL(pitch, "the side of a pixel", 1e-3, 10)},
    {"sensor", "WxH", "256x256", DEMO, OTHER(FLAG_SENSOR, "the pixels of a plane")},
    {"sensor", "WxH", "65536x65536", CLUSTERS, OTHER(FLAG_SENSOR, "a pixel outside is an error")},

    {"threshold", "COUNT", "1", CLUSTERS | DEMO,
     WHOLE(threshold, "the least count that makes a pixel a hit", 0, UINT32_MAX)},
    {"min-size", "N", "1", CLUSTERS | DEMO,
     WHOLE(min_size, "keep clusters of at least N pixels", 1, UINT32_MAX)},
    {"min-radius", "PIXELS", "0", CLUSTERS | DEMO,
     REAL(min_radius, "keep clusters that reach this far from their mean", 0, 1e5)},

    {"max-slope", "SLOPE", "0.01", DEMO, REAL(max_slope, "the steepest seed to follow", 0, 1)},
    {"window", "MM", "0.15", DEMO,
     REAL(window, "how far off a hit may be, for each plane since the last", 0, 1e4)},
    {"max-holes", "N", "2", DEMO, WHOLE(max_holes, "planes that a track may miss; it needs 3 hits", 0, 8)},

    {"momentum", "GEV", "1", TRACKS | DEMO, REAL(momentum, "of the beam", 1e-3, 1e6)},
    {"mass", "GEV", "0.10566", TRACKS | DEMO, REAL(mass, "of its particles", 0, 1e3)},
    {"charge", "E", "-1", TRACKS | DEMO, REAL(charge, "of its particles", -100, 100)},
    {"field", "TESLA", "0", TRACKS | DEMO, REAL(field, "the magnetic field along x", -100, 100)},
    {"thickness", "MM", "0.5", TRACKS | DEMO, REAL(thickness, "of each plane", 0, 1e3)},
    {"radiation-length", "MM", "93.7", TRACKS | DEMO,
     REAL(radiation_length, "of the planes' material", 1, 1e9)},
    {"resolution", "MM", NULL, TRACKS,
     REAL(resolution, "the error on y and z, for a file without variances", 1e-6, 1e6)},
    {"max-chi2", "LIMIT", "0", TRACKS, REAL(max_chi2, "keep tracks up to this chi2/ndf; 0 keeps all", 0, 1e12)},
    {"max-chi2", "LIMIT", "5", DEMO, REAL(max_chi2, "keep tracks up to this chi2/ndf; 0 keeps all", 0, 1e12)},

    {"device", "NAME", NULL, ALL, OTHER(FLAG_DEVICE, "cpu (default), host, cuda or cuda:N")},
    {"rtc", "MODE", NULL, ALL, OTHER(FLAG_PASSED, "auto (default), tcc, native or off")},
    {"threads", "N", NULL, ALL, OTHER(FLAG_PASSED, "workers (default: all usable cores)")},
    {"place", "[STEP=]SIDE", NULL, ALL,
     OTHER(FLAG_PASSED, "run all steps, or one, on the device (default) or the host")},
    {"depth", "N", "3", ALL, OTHER(FLAG_PASSED, "batches in the pipeline at once")},
    {"batch", "N", "64", ALL, WHOLE(batch, "frames or events in a batch, up to 65536", 1, 65536)},
    {"option", "KEY=VALUE", NULL, ALL,
     OTHER(FLAG_OPTION, "any other option of Kiln's devices or pipelines")},
    {"timing", "FORM", "off", CLUSTERS | TRACKS,
     OTHER(FLAG_TIMING, "a report on standard error: table, json or off")},
    {"timing", "FORM", "table", DEMO, OTHER(FLAG_TIMING, "the report: table, json or off")},
    {"json", NULL, NULL, DEMO, OTHER(FLAG_JSON, "print the summary and the report as one JSON object")},
    {"help", NULL, NULL, ALL, OTHER(FLAG_HELP, "print this")},
};

const struct command_text commands[] = {
    {COMMAND_CLUSTERS, "clusters", " FILE...", "find the clusters in pixel frames",
     "Each FILE is a frame, with a line of x, y and count for each hit pixel; - is standard input.\n"
     "Pixels that share a side or a corner form a cluster. Frames are numbered from 0, and the\n"
     "means are unweighted. It prints CSV:\n"
     "  frame,size,xmin,xmax,ymin,ymax,x_mean,y_mean,peak,total\n"
     "peak is the largest count, and total their sum. Clusters come in the order of their\n"
     "first pixels, by y and then x. Its step is `cluster`.\n"
     "\n"
     "A frame has up to 16,777,216 pixels, with coordinates up to 65,535 and counts below\n"
     "2^32. A pixel that is listed twice is an error. So is a sign of several frames in one\n"
     "file: after a row, a lone # or a comment with \"frame\" or \"event\"; or a column named for\n"
     "a frame, event, image, plane or layer. The frames before a bad file are printed.\n",
     "  kiln-reco clusters frames/*.txt >clusters.csv\n"
     "  kiln-reco clusters --threshold 10 --min-radius 0.75 --timing frames/*.txt\n"},
    {COMMAND_TRACKS, "tracks", " FILE", "fit tracks through a telescope's planes",
     "FILE has a row for each hit: event, plane, x, y, z, var_y, var_z; - is standard input. Lengths\n"
     "are in mm, the beam runs along x, and an event is one track. It prints CSV, with the smoothed\n"
     "state in which each track leaves each plane:\n"
     "  event,plane,x,y,z,slope_y,slope_z,err_y,err_z,err_slope_y,err_slope_z,chi2,ndf\n"
     "Slopes are dy/dx and dz/dx, and err_ marks a standard deviation. chi2 is the whole\n"
     "track's, and ndf twice its hits, less 4. Its step is `fit`.\n"
     "\n"
     "Rows may come in any order, and all are checked before anything is printed. A track may\n"
     "miss planes. An event with one hit is named and left out; two hits on one plane are an\n"
     "error. There are up to 64 planes, over 1 um apart, and one plane's x may vary by that\n"
     "much. Event numbers are whole, of up to 15 digits; lengths are within 1 km, and\n"
     "variances from 1e-12 to 1e12. A file's own variances overrule --resolution.\n",
     "  kiln-reco tracks --momentum 1 --field 2 measurements.csv >tracks.csv\n"
     "  kiln-reco tracks --momentum 120 --thickness 0.05 --resolution 0.004 hits.txt\n"},
    {COMMAND_DEMO, "demo", "", "simulate a telescope, and reconstruct its events",
     "It needs no files. Its steps are `cluster`, `follow` and `fit`. The summary depends on the\n"
     "detector, the cuts and the seed, and not on how the chain is run.\n",
     "  kiln-reco demo\n"
     "  kiln-reco demo --events 1000000 --rtc native --place follow=host --json\n"},
    {0},
};
/* clang-format on */

static void overview_print(void)
{
    puts("Usage: kiln-reco COMMAND [FLAG]... [FILE]...\n\n"
         "Detector reconstruction on Kiln's chains.\n\nCommands:");
    for (const struct command_text *command = commands; command->name; command++)
        printf("  %-10s%s\n", command->name, command->summary);
    puts("\n`kiln-reco COMMAND --help` gives a command's flags, and `kiln-reco --version` the "
         "version.\nThe exit status is 0 for success, 1 for a failure and 2 for wrong usage.\n\n"
         "Examples:");
    for (const struct command_text *command = commands; command->name; command++)
        printf("%.*s\n", (int)strcspn(command->examples, "\n"), command->examples);
}

void help_print(const struct command_text *command)
{
    if (!command) {
        overview_print();
        return;
    }
    printf("Usage: kiln-reco %s [FLAG]...%s\n\n%s\nFlags:\n", command->name, command->operands,
           command->details);
    for (const struct flag *flag = flags; flag->name; flag++) {
        if (!(flag->commands & command->command))
            continue;
        const int length = flag->kind == FLAG_TIMING
                               ? printf("  --%s[=%s]", flag->name, flag->value)
                               : printf("  --%s %s", flag->name, flag->value ? flag->value : "");
        printf("%*s%s", 25 - length, "", flag->help);
        if (flag->initial)
            printf(" (default: %s)", flag->initial);
        putchar('\n');
    }
    printf("\nExamples:\n%s", command->examples);
}
