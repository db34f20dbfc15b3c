#pragma once
extern "C" {
__attribute__((visibility("default"))) inline double ck_fit[256];
__attribute__((visibility("default"))) inline double ck_fit_default[256];
}
inline double fit_value(int i, double v) {
    ck_fit_default[i] = v;
    return ck_fit[i] != 0 ? ck_fit[i] : v;
}
#define FIT(i, v) fit_value(i, v)
