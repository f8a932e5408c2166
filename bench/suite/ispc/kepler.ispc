export void kepler(uniform const double mean_anomaly[], uniform const double eccentricity[],
                   uniform double anomaly[], uniform int n)
{
    foreach (i = 0 ... n) {
        double m = mean_anomaly[i], e = eccentricity[i];
        double x = m;
        for (int k = 0; k < 20; k++) {
            double step = (x - e * sin(x) - m) / (1.0d - e * cos(x));
            x -= step;
            if (abs(step) < 1d-10)
                break;
        }
        anomaly[i] = x;
    }
}
