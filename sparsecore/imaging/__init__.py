"""Wavelet trees and image denoising."""
