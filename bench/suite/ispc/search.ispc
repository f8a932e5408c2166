export void search(uniform const int sorted[], uniform const int keys[], uniform int places[],
                   uniform int n, uniform int size)
{
    foreach (i = 0 ... n) {
        int key = keys[i];
        int low = 0, high = size;
        while (low < high) {
            int middle = (low + high) / 2;
            if (sorted[middle] < key)
                low = middle + 1;
            else
                high = middle;
        }
        places[i] = low;
    }
}
